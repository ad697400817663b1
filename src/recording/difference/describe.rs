//! A difference as it is shown: each side's statement, with its operands.

use std::collections::VecDeque;

use super::{Comparison, Root, Side, Suspect};
use crate::Location;
use crate::passes::record::program::{Role, Space};
use crate::recording::Who;
use crate::recording::order::Origin;
use crate::recording::path::{EventId, Path};
use crate::recording::shown::Shown;

const MOST_OPERANDS: usize = 12;

pub struct Difference {
    /// Of each side that has a statement.
    pub invocations: [Option<Who>; 2],
    pub is_a_branch: bool,
    /// None for a side that has no such statement, or never comes to it.
    pub sides: [Option<Statement>; 2],
    pub notes: Vec<String>,
}

pub struct Statement {
    pub name: String,
    pub location: Location,
    pub value: Shown,
    /// Of an atomic, whose value depends on the order of all of them.
    pub operand: Option<Shown>,
    pub operands: Vec<(String, Shown)>,
}

impl Comparison<'_, '_> {
    pub(super) fn describe(&self, Root { suspect, unexplained }: &Root) -> Difference {
        let sides =
            [0, 1].map(|side| suspect.0[side].map(|spot| statement(&self.path(side, spot.who), spot.event)));
        let mut notes = Vec::from_iter(
            unexplained
                .iter()
                .filter_map(|&(side, spot)| note_of_read(&self.path(side, spot.who), spot.event)),
        );
        notes.dedup();
        let (side, first) = suspect.first();
        if suspect.pair().is_none()
            && self.namesake(side, first.who).is_none_or(|who| self.sides[1 - side].namesakes(who).is_empty())
        {
            notes.push("the other side has no such invocation, or no fragment at this pixel".to_owned());
        }
        let is_a_branch =
            matches!(self.path(side, first.who).site(first.event).role, Role::Branch | Role::Switch);
        Difference { invocations: suspect.0.map(|spot| Some(spot?.who)), is_a_branch, sides, notes }
    }

    /// For a result whose writes all agree with their twins: it was their order, or rounding, that has made it differ.
    pub(super) fn of_last_writes(&mut self, origins: &[Origin; 2]) -> Option<Difference> {
        let decisive =
            |side: Side| origins[side].updates.first().or(origins[side].stores.first()).map(|hit| hit.write);
        let suspect = Suspect([0, 1].map(|side| self.sides[side].event_of(&decisive(side)?)));
        suspect.spots().next()?;
        let are_twins = suspect
            .pair()
            .is_some_and(|[first, second]| self.twin(0, first) == super::twins::Twin::At(second));
        let note = if origins.iter().any(|origin| origin.is_raced) {
            "several writes race for the result, and another has won"
        } else if origins.iter().any(|origin| origin.updates.len() > 1) {
            "every update's operand agrees, but they came in another order, or their rounding has added up"
        } else if are_twins {
            "what was written agrees within the tolerance, and the format has rounded it apart"
        } else {
            "both sides make both writes alike, but another of them has stayed, as after a depth test"
        };
        Some(self.describe(&Root { suspect, unexplained: Vec::new() }))
            .map(|own| Difference { notes: vec![note.to_owned()], ..own })
    }
}

/// A fragment's write to its target stands for the store to its output.
fn statement(path: &Path, event: EventId) -> Statement {
    let output =
        path.sources_of(event, path.value_cells(event)).data.last().map(|&cell| path.cell(cell).event);
    let event = output.filter(|_| path.site(event).role == Role::Attachment).unwrap_or(event);
    let is_atomic = matches!(path.site(event).role, Role::AtomicWrite { .. });
    let operand = |_| path.operand_cells(event).next().and_then(|cell| path.cell(cell).bits);
    Statement {
        name: path.name(event),
        location: path.location(event).clone(),
        value: path.value(event),
        operand: is_atomic.then(|| Shown::of(path.program, path.site(event).ty, 0, &operand)),
        operands: named_operands(path, event),
    }
}

/// Why a read or a subgroup operation differs, though all behind it agrees.
fn note_of_read(path: &Path, event: EventId) -> Option<String> {
    let cause = match (path.site(event).role, path.space(event)) {
        (Role::Lanes(_), _) => "has other lanes, or combines them otherwise",
        (Role::AtomicRead, _) => "has had its atomics in another order",
        (Role::Sample { .. }, _) => "is filtered otherwise",
        (Role::Read, Some(Space::Input | Space::Constant)) => "is given to the shader with another value",
        (Role::Read, Some(Space::Private(_))) => "is read before anything has written it",
        (Role::Read, Some(_)) => "is read before its write, past its end, or in a race",
        _ => return None,
    };
    Some(format!("`{}` {cause}", path.name(event)))
}

/// With the indices of each read. A subgroup operation stands for its own operand.
fn named_operands(path: &Path, event: EventId) -> Vec<(String, Shown)> {
    let (mut operands, mut pending) = (Vec::new(), VecDeque::from([event]));
    while let Some(event) = pending.pop_front().filter(|_| operands.len() < MOST_OPERANDS) {
        let sources = path.sources_of(event, path.value_cells(event).chain(path.operand_cells(event)));
        for (source, scalars) in path.by_event(&[sources.data, sources.choices].concat()) {
            let role = path.site(source).role;
            if matches!(role, Role::Lanes(_) | Role::Read | Role::Sample { .. }) {
                pending.push_back(source);
            }
            for part in path.parts(source, &scalars).into_iter().map(|part| (part.name, part.value)) {
                if !matches!(role, Role::Lanes(_)) && !operands.contains(&part) {
                    operands.push(part);
                }
            }
        }
    }
    operands.truncate(MOST_OPERANDS);
    operands
}
