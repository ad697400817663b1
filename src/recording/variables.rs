//! Finds the last value of a variable, or of a part of one, by its name.

use super::path::{CellId, EventId, Path};
use super::shown::Shown;
use super::{Inquiry, Who};
use crate::diagnostic::error;
use crate::passes::record::program::{Role, Site, Space};
use crate::{Error, Result};

const COLOURS: [&str; 4] = ["r", "g", "b", "a"];

pub struct LastValue {
    pub who: Who,
    pub value: Shown,
    pub cells: Vec<CellId>,
    /// The last assignment to it.
    event: EventId,
}

/// In the first of the invocations that assigns it. A function's name may stand before it, as in `blur.sum`.
pub fn last_value(inquiry: &mut Inquiry, invocations: &[Who], name: &str) -> Result<LastValue> {
    let mut find = |name: &str| {
        invocations
            .iter()
            .find_map(|&who| in_workgroup(inquiry, who, name).or_else(|| in_invocation(inquiry, who, name)))
    };
    let as_a_colour = name
        .rsplit_once('.')
        .and_then(|(vector, last)| Some((vector, COLOURS.iter().position(|own| *own == last)?)));
    let found = find(name).or_else(|| {
        let (vector, index) = as_a_colour?;
        let whole = find(vector)?;
        let Shown::List(components) = &whole.value else { return None };
        Some(LastValue {
            value: components.get(index)?.clone(),
            cells: vec![*whole.cells.get(index)?],
            ..whole
        })
    });
    found.ok_or_else(|| why_not_found(inquiry, invocations, name))
}

fn why_not_found(inquiry: &Inquiry, invocations: &[Who], name: &str) -> Error {
    let sites = invocations.iter().flat_map(|&who| &inquiry.header().shader(who).program.sites);
    let assignments = Vec::from_iter(sites.filter(|site| is_an_assignment(site)));
    match assignments.iter().find(|site| variable_of(&site.name) == variable_of(name)) {
        _ if invocations.is_empty() => {
            error!(Usage, "nothing ran at that invocation").help("see --groups and --size")
        }
        Some(site) => error!(Usage, "that invocation has given it no value")
            .help(format!("--follow shows whether it comes to {}", site.location)),
        None => error!(Usage, "the shader assigns nothing of that name")
            .suggest(variable_of(name), assignments.iter().map(|site| variable_of(&site.name))),
    }
}

fn variable_of(name: &str) -> &str {
    name.split(['.', '[']).next().unwrap_or(name)
}

fn is_an_assignment(site: &Site) -> bool {
    !site.is_hidden && matches!(site.role, Role::Assignment | Role::Parameter | Role::AtomicWrite { .. })
}

/// Whether a name is another, or a part of it.
fn is_within(name: &str, whole: &str) -> bool {
    name.strip_prefix(whole).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// For shared memory: from the invocation that has written it after the most barriers.
fn in_workgroup(inquiry: &mut Inquiry, who: Who, name: &str) -> Option<LastValue> {
    let shader = inquiry.header().shader(who);
    shader
        .program
        .variables
        .iter()
        .find(|own| matches!(own.space, Space::Shared { .. }) && own.name == variable_of(name))?;
    let all = Vec::from_iter(
        shader
            .neighbours(who.number)
            .filter_map(|number| in_invocation(inquiry, Who { number, ..who }, name)),
    );
    all.into_iter()
        .max_by_key(|last| (inquiry.known_path(last.who).event(last.event).clock.barriers, last.who == who))
}

/// Each of its scalars has the last value that it was given. Variables of other functions may share its name, so only
/// the function of the last assignment counts.
fn in_invocation(inquiry: &mut Inquiry, who: Who, name: &str) -> Option<LastValue> {
    let path = inquiry.path(who)?;
    let mut scalars: Vec<(String, Shown, CellId)> = Vec::new();
    let (mut last, mut whole, mut owner) = (None, None, None);
    for event in (0..path.events.len() as EventId).rev().filter(|&event| is_an_assignment(path.site(event))) {
        let (function, own) =
            (&path.program.functions[path.site(event).function as usize].name, path.name(event));
        let unqualified = name.strip_prefix(function.as_str()).and_then(|rest| rest.strip_prefix('.'));
        let Some(wanted) = [name]
            .into_iter()
            .chain(unqualified)
            .find(|wanted| is_within(&own, wanted) || is_within(wanted, &own))
        else {
            continue;
        };
        if is_local(&path, event) && *owner.get_or_insert(function) != function {
            continue;
        }
        if *last.get_or_insert(event) == event && own == wanted {
            whole = Some(path.value(event));
        }
        let later = scalars.len();
        for (number, cell) in (0..).zip(path.value_cells(event)) {
            let Some(part) = path.parts(event, &[number]).pop().filter(|part| is_within(&part.name, wanted))
            else {
                continue;
            };
            match scalars[..later].iter().position(|own| own.0 == part.name) {
                // It takes the place that it has in the whole.
                Some(at) => {
                    let newer = std::mem::take(&mut scalars[at]);
                    scalars.push(newer);
                }
                None => scalars.push((part.name, part.value, cell)),
            }
        }
        scalars.rotate_left(later);
        scalars.retain(|own| !own.0.is_empty());
        if is_within(wanted, &own) {
            break;
        }
    }
    let (mut values, cells): (Vec<Shown>, Vec<CellId>) =
        scalars.into_iter().map(|(_, value, cell)| (value, cell)).unzip();
    let value = if values.len() > 1 { Shown::List(values) } else { values.pop()? };
    Some(LastValue { who, value: whole.unwrap_or(value), cells, event: last? })
}

fn is_local(path: &Path, event: EventId) -> bool {
    path.pointer(event).is_none_or(|own| {
        path.program.functions.iter().any(|function| function.locals.contains(&own.variable))
    })
}
