//! Finds an event's twin on the other side, and says whether the two agree.

use std::ops::Range;

use super::{Comparison, Side, Suspect};
use crate::format::Scalar;
use crate::passes::record::program::Role;
use crate::recording::inquiry::Spot;
use crate::recording::path::{CellId, EventId, Path};
use crate::recording::{Shader, Who};

#[derive(Clone, Copy, PartialEq)]
pub enum Twin {
    At(Spot),
    /// The other side has no such statement, or did not come to it.
    None,
    /// The other side's recording lacks the path.
    Unknown,
}

/// An atomic is compared by its operands, since what it leaves depends on the order of all of them.
pub fn compared_cells(path: &Path, event: EventId) -> Range<CellId> {
    match path.site(event).role {
        Role::AtomicWrite { .. } => path.operand_cells(event),
        _ => path.value_cells(event),
    }
}

fn is_a_branch(path: &Path, event: EventId) -> bool {
    matches!(path.site(event).role, Role::Branch | Role::Switch)
}

impl Comparison<'_, '_> {
    /// The same invocation on the other side, with a ticket that means nothing.
    pub(super) fn namesake(&self, side: Side, who: Who) -> Option<Who> {
        let (own, other) = (self.sides[side].header(), self.sides[1 - side].header());
        let is_its_twin =
            |shader: &Shader| (shader.pass, shader.stage) == (own.shader(who).pass, own.shader(who).stage);
        let shader = other.shaders.iter().position(is_its_twin)?;
        Some(Who {
            shader: shader as u32,
            number: other.shaders[shader].number_of(own.id_of(who))?,
            ticket: 0,
            ..who
        })
    }

    /// The fragments of a pixel are paired in their order.
    fn twin_invocation(&mut self, side: Side, who: Who) -> Option<Who> {
        let place = self.sides[side].namesakes(who).iter().position(|&own| own == who)?;
        self.sides[1 - side].namesakes(self.namesake(side, who)?).get(place).copied()
    }

    pub(super) fn twin(&mut self, side: Side, spot: Spot) -> Twin {
        if self.namesake(side, spot.who).is_some_and(|who| !self.sides[1 - side].want(who)) {
            return Twin::Unknown;
        }
        let (identity, who) = (self.sides[side].identity(spot), self.twin_invocation(side, spot.who));
        let other = &mut self.sides[1 - side];
        match who.and_then(|who| other.find(who, identity)) {
            Some(twin) => Twin::At(twin),
            None if other.header().is_cut_short => Twin::Unknown,
            None => Twin::None,
        }
    }

    /// Whether a pair has the same expression of the same variables.
    pub(super) fn is_unchanged(&self, suspect: Suspect) -> bool {
        let digest = |side: Side, spot: Spot| self.path(side, spot.who).site(spot.event).digest;
        suspect.pair().is_some_and(|[first, second]| digest(0, first) == digest(1, second))
    }

    /// None if either side lacks the value.
    pub(super) fn scalars_agree(&self, spots: [Spot; 2], number: u32) -> Option<bool> {
        let [first, second] = [0, 1].map(|side| {
            let (path, event) = (self.path(side, spots[side].who), spots[side].event);
            let bits = path.cell(compared_cells(&path, event).nth(number as usize)?).bits?;
            let count = path.value_cells(event).len().max(1) as u32;
            Some((path.program.scalar_at(path.site(event).ty, number % count)?.0, bits))
        });
        Some(self.values_agree([first?, second?]))
    }

    /// Addresses agree if they are of the same place in the same buffer.
    pub(super) fn values_agree(
        &self,
        values @ [(own, own_bits), (other, other_bits)]: [(Scalar, u64); 2],
    ) -> bool {
        let place = |side: Side| {
            let (header, (scalar, bits)) = (self.sides[side].header(), values[side]);
            let (resource, offset) =
                matches!(scalar, Scalar::Pointer | Scalar::U64).then(|| header.at_address(bits))??;
            Some((&header.resources[resource].name, offset))
        };
        match (own.number(own_bits), other.number(other_bits)) {
            _ if place(0).is_some() => place(0) == place(1),
            (first, second) if own.is_float() || other.is_float() => self.tolerance.allows(second, first),
            (first, second) => first == second || (own.size() == other.size() && own_bits == other_bits),
        }
    }

    pub(super) fn places_agree(&self, [first, second]: [Spot; 2]) -> bool {
        self.path(0, first.who).indices(first.event) == self.path(1, second.who).indices(second.event)
    }

    /// For an event that has no twin: the branch that has kept the other side from it, if one has.
    pub(super) fn diverging_branch(&mut self, side: Side, spot: Spot) -> Option<Suspect> {
        self.branch_taken_otherwise(side, spot).or_else(|| self.branch_of_the_other(side, spot))
    }

    fn branch_taken_otherwise(&mut self, side: Side, Spot { who, event }: Spot) -> Option<Suspect> {
        let path = self.path(side, who);
        for event in std::iter::successors(path.event(event).control, |&branch| path.event(branch).control) {
            if let Twin::At(twin) = self.twin(side, Spot { who, event }) {
                let suspect = Suspect::of(side, Spot { who, event }, Some(twin));
                return (self.scalars_agree(suspect.pair()?, 0) == Some(false)).then_some(suspect);
            }
        }
        None
    }

    /// Where the other side has the statement: the last branch that it alone has, after the last event that both have.
    fn branch_of_the_other(&mut self, side: Side, spot: Spot) -> Option<Suspect> {
        let (other, who) = (1 - side, self.twin_invocation(side, spot.who)?);
        if !self.sides[other].has_site(who, self.sides[side].identity(spot).0) {
            return None;
        }
        let shared = (0..spot.event).rev().find_map(|event| match self.twin(side, Spot { event, ..spot }) {
            Twin::At(twin) => Some(twin.event),
            Twin::None | Twin::Unknown => None,
        });
        let (path, mut last) = (self.sides[other].path(who)?, None);
        for event in shared.map_or(0, |shared| shared + 1)..path.events.len() as EventId {
            if self.twin(other, Spot { who, event }) != Twin::None {
                break;
            }
            if is_a_branch(&path, event)
                && !self.sides[side].has_site(spot.who, self.sides[other].identity(Spot { who, event }).0)
            {
                last = Some(Suspect::of(other, Spot { who, event }, None));
            }
        }
        last
    }
}
