//! Whether a fragment shader takes what its vertex shader gives.

use super::reflected::ReflectedShader;
use crate::data::last_name;
use crate::diagnostic::error;
use crate::ir::interface::{self, Port, Slot};
use crate::run::resolve::agreement;
use crate::{Diagnostic, Result};

/// Says whether some output is a longer vector than its input, which takes a feature.
pub fn check(
    vertex: &ReflectedShader,
    fragment: &ReflectedShader,
    warnings: &mut Vec<Diagnostic>,
) -> Result<bool> {
    let mut has_wider_outputs = false;
    for (input, slot) in slots(&fragment.inputs) {
        let taken = format!("{} takes {} at location {}", fragment.label, spell(input, slot), slot.location);
        let is_there =
            |(_, other): &(&Port, Slot)| (other.location, other.component) == (slot.location, slot.component);
        let namesake = vertex.outputs.iter().find(|output| is_namesake(output, input));
        let Some((output, given)) = slots(&vertex.outputs).find(is_there) else {
            let error =
                error!(Usage, "the stages disagree: {taken}, but {} writes nothing there", vertex.label);
            return Err(match namesake.filter(|output| output.is_used) {
                Some(output) => {
                    error.help(format!("its output of that name is at location {}", output.location()))
                }
                None => error,
            });
        };
        let both = format!("{taken}, but {} gives {} there", vertex.label, spell(output, given));
        if given.scalar != slot.scalar || given.count < slot.count {
            return Err(error!(Usage, "the stages disagree: {both}"));
        }
        let meant = namesake.filter(|meant| meant.location() != input.location() && slot == input.slots[0]);
        let of_names = meant.map(|meant| {
            format!("stages are matched by location, and the output of that name is at {}", meant.location())
        });
        let of_widths =
            (given.count > slot.count).then(|| "the input takes the start of the output".to_owned());
        has_wider_outputs |= of_widths.is_some();
        warnings.extend(of_names.or(of_widths).map(|help| Diagnostic::new(both).help(help)));
    }
    Ok(has_wider_outputs)
}

/// A run removes the ports that a shader never touches.
fn slots(ports: &[Port]) -> impl Iterator<Item = (&Port, Slot)> {
    ports.iter().filter(|port| port.is_used).flat_map(|port| port.slots.iter().map(move |&slot| (port, slot)))
}

fn is_namesake(one: &Port, other: &Port) -> bool {
    one.name.is_some() && one.name.as_deref().map(last_name) == other.name.as_deref().map(last_name)
}

fn spell(port: &Port, slot: Slot) -> String {
    let ty = agreement::describe(&interface::vector(slot.scalar, slot.count));
    port.name.as_ref().map_or(ty.clone(), |name| format!("`{name}` ({ty})"))
}
