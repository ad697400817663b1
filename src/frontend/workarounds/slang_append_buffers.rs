//! slangc splits an append buffer into its elements and a counter. It gives the counter the binding after the
//! buffer's own, where the resource of the next register may be, and at times gives the elements none.

use crate::ir::Shader;
use crate::spirv::{Id, view};

pub const ELEMENTS: &str = ".elements";
pub const COUNTER: &str = ".counter";

pub fn mend(shader: &mut Shader) {
    let variables: Vec<Id> = shader.globals.variables().map(|variable| variable.id).collect();
    let buffers =
        Vec::from_iter(variables.iter().filter_map(|&one| Some((one, counter_of(shader, &variables, one)?))));
    for &(elements, (_, (set, after))) in &buffers {
        if shader.annotations.binding(elements).is_none() {
            shader.annotations.set_binding(elements, (set, after.saturating_sub(1)));
        }
    }
    for (_, (counter, (set, after))) in buffers {
        let others = || variables.iter().filter(|&&other| other != counter);
        let is_free =
            |binding: &u32| others().all(|&other| shader.annotations.binding(other) != Some((set, *binding)));
        let free = (after..).find(is_free).expect("few of all the numbers are taken");
        shader
            .annotations
            .remove_where(|one| view::Decorate::of(one).is_some_and(|old| old.target == counter));
        shader.annotations.set_binding(counter, (set, free));
    }
}

/// With its set and binding. None unless `elements` are an append buffer's.
fn counter_of(shader: &Shader, variables: &[Id], elements: Id) -> Option<(Id, (u32, u32))> {
    let annotations = &shader.annotations;
    let buffer = annotations.name(elements)?.strip_suffix(ELEMENTS)?;
    let name = format!("{buffer}{COUNTER}");
    let counter = *variables.iter().find(|&&one| annotations.name(one) == Some(&name))?;
    Some((counter, annotations.binding(counter)?))
}

#[cfg(test)]
mod tests {
    use super::super::from_slangc;
    use crate::ir::Shader;

    const SOURCE: &str = "AppendStructuredBuffer<uint> found : register(u0, space2);
        RWStructuredBuffer<uint> next : register(u1, space2);
        [shader(\"compute\")] [numthreads(1, 1, 1)] void main() { found.Append(next[0]); }";

    fn bindings(shader: &Shader) -> [Option<(u32, u32)>; 3] {
        ["found.elements", "found.counter", "next"].map(|name| {
            let named = shader.globals.variables().find(|one| shader.annotations.name(one.id) == Some(name));
            shader.annotations.binding(named.unwrap().id)
        })
    }

    #[test]
    fn is_still_needed() {
        assert_eq!(bindings(&from_slangc(SOURCE))[1..], [Some((2, 1)), Some((2, 1))]);
    }

    #[test]
    fn the_elements_take_the_buffers_register_and_the_counter_a_free_one() {
        let mut shader = from_slangc(SOURCE);
        super::mend(&mut shader);
        assert_eq!(bindings(&shader), [Some((2, 0)), Some((2, 2)), Some((2, 1))]);
    }
}
