//! What has chosen a value without being a part of it: its indices, and the branch that led to it.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::path::{CellId, Path};
use crate::passes::record::program::{Lanes, Role, Space};

const MOST_INDICES_NOTED: usize = 3;
/// Of the search for whether an index or a branch has its value from memory.
const MOST_CELLS_SEARCHED: usize = 256;

/// Of the indices and the branch that chose it, where those have their values from memory. The others are plain to
/// see from the source and the invocation.
pub fn of(path: &Path, event: u32, scalars: &[u32]) -> Vec<String> {
    let first = path.value_cells(event).start;
    let sources = path.sources_of(event, scalars.iter().map(|scalar| first + scalar));
    let mut choices = sources.choices;
    for read in path
        .by_event(&sources.data)
        .into_iter()
        .map(|(read, _)| read)
        .filter(|&read| path.site(read).role == Role::Read)
    {
        choices.extend(path.sources_of(read, []).choices);
    }
    choices.extend(path.event(event).control.map(|branch| path.value_cells(branch).start));
    choices.retain(|&cell| comes_from_memory(path, cell));
    let spell = |(choice, scalars): (u32, Vec<u32>)| match path.site(choice).role {
        Role::Branch | Role::Switch => vec![format!(
            "chosen by {}: {} at {}",
            path.site(choice).name,
            path.value(choice),
            path.location(choice)
        )],
        _ => Vec::from_iter(
            path.parts(choice, &scalars)
                .iter()
                .map(|part| format!("chosen by {} = {}", part.name, part.value.enclosed())),
        ),
    };
    let mut notes =
        Vec::from_iter(path.by_event(&choices).into_iter().flat_map(spell).take(MOST_INDICES_NOTED));
    let is_untraced = |&(lanes, _): &(u32, Vec<u32>)| path.site(lanes).role == Role::Lanes(Lanes::Untraced);
    let untraced = path.by_event(&sources.data).into_iter().find(is_untraced);
    notes.extend(untraced.map(|(lanes, _)| {
        format!("{} takes other invocations' values too, which are not traced", path.site(lanes).name)
    }));
    notes
}

fn comes_from_memory(path: &Path, cell: CellId) -> bool {
    let (mut pending, mut seen) = (VecDeque::from([cell]), FxHashSet::default());
    while let Some(cell) = pending.pop_front().filter(|_| seen.len() < MOST_CELLS_SEARCHED) {
        let event = path.cell(cell).event;
        let is_a_read = matches!(path.site(event).role, Role::Read | Role::AtomicRead | Role::Sample { .. });
        if is_a_read && !matches!(path.space(event), Some(Space::Private(_) | Space::Input | Space::Constant))
        {
            return true;
        }
        pending.extend(
            path.sources([path.cell(cell).source]).data.into_iter().filter(|&source| seen.insert(source)),
        );
    }
    false
}
