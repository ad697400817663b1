//! Finds the invocations whose operands a subgroup operation took.

use super::Who;
use super::inquiry::{Inquiry, Spot};
use super::path::CellId;
use crate::passes::record::program::Lanes;

const QUAD: u32 = 4;

impl Inquiry<'_> {
    /// The operands' cells behind some scalars of the result. Lanes take part if they came to the operation in the
    /// same calls and iterations.
    pub fn lanes(&mut self, Spot { who, event }: Spot, kind: Lanes, scalars: &[u32]) -> Vec<(Who, CellId)> {
        let Some(own) = self.path(who) else { return Vec::new() };
        let (operands, results) = (own.operand_cells(event), own.value_cells(event).len());
        let number = operands.clone().next_back().and_then(|cell| own.cell(cell).bits).unwrap_or(0) as u32;
        let mut active = vec![(0, Spot { who, event })];
        if let Some([subgroup, lane]) = own.lane.filter(|_| kind != Lanes::Untraced) {
            active.clear();
            for number in self.header().shader(who).neighbours(who.number) {
                let other = Who { number, ..who };
                let lane = self.path(other).and_then(|path| path.lane).filter(|place| place[0] == subgroup);
                active.extend(lane.and_then(|[_, lane]| {
                    Some((lane, self.find(other, self.identity(Spot { who, event }))?))
                }));
            }
            let first = active.iter().map(|&(lane, _)| lane).min();
            active.retain(|&(other, _)| {
                takes(kind, number, lane, other) && (kind != Lanes::First || Some(other) == first)
            });
        }
        let count = operands.len().saturating_sub(1);
        let wanted = if count == results { scalars.to_vec() } else { (0..count as u32).collect() };
        let cells_of = |(_, spot): (u32, Spot)| {
            let first = self.path(spot.who).map_or(0, |path| path.operand_cells(spot.event).start);
            Vec::from_iter(wanted.iter().map(|scalar| (spot.who, first + scalar)))
        };
        active.into_iter().flat_map(cells_of).collect()
    }
}

/// Whether a lane's result has another's operand.
fn takes(kind: Lanes, number: u32, own: u32, other: u32) -> bool {
    match kind {
        Lanes::All => number == 0 || own / number == other / number,
        Lanes::Inclusive => other <= own,
        Lanes::Exclusive => other < own,
        Lanes::First | Lanes::Untraced => true,
        Lanes::Chosen => other == number,
        Lanes::Xor => other == own ^ number,
        Lanes::Up => own.checked_sub(number) == Some(other),
        Lanes::Down => own.checked_add(number) == Some(other),
        Lanes::ChosenInQuad => other / QUAD == own / QUAD && other % QUAD == number,
        Lanes::SwappedInQuad => other == own ^ number.wrapping_add(1),
    }
}
