//! Finds the nearest named values behind a suspect that differ too.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::twins::{Twin, compared_cells};
use super::{Comparison, Side, Suspect};
use crate::passes::record::program::Role;
use crate::recording::Who;
use crate::recording::history::Hit;
use crate::recording::inquiry::Spot;
use crate::recording::order::{OPERAND, Origin};
use crate::recording::path::{CellId, Path, Sources};

/// Of the many writes that one value may have, so many that may differ are looked into.
const MOST_WRITES: usize = 4;

#[derive(Default)]
pub struct Search {
    /// The cells that are yet to be compared.
    pub pending: VecDeque<(Side, Who, CellId)>,
    pub suspects: Vec<Suspect>,
    /// Reads of one place that differ.
    pub unexplained: Vec<(Side, Spot)>,
}

/// Equal for two writes that surely agree.
#[derive(PartialEq, Eq, Hash)]
struct Fingerprint {
    step: u32,
    pass: u32,
    invocation: [u32; 3],
    site: u64,
    bits: u64,
}

impl Search {
    fn add(&mut self, side: Side, who: Who, sources: Sources) {
        self.pending.extend(sources.data.into_iter().chain(sources.choices).map(|cell| (side, who, cell)));
    }
}

/// Whether it can be the answer itself. Any other event is a part of one that can.
fn has_a_name(role: Role) -> bool {
    !matches!(role, Role::Read | Role::AtomicRead | Role::Sample { .. } | Role::Lanes(_) | Role::Attachment)
}

impl Comparison<'_, '_> {
    pub(super) fn upstream(&mut self, suspect: Suspect) -> Search {
        let mut search = Search::default();
        if let Some(pair) = suspect.pair() {
            search.suspects.extend([0, 1].into_iter().flat_map(|side| self.lone_assignments(pair, side)));
        }
        for (side, spot) in suspect.spots() {
            search.add(side, spot.who, self.operands(suspect, side, spot));
        }
        self.search(&mut search);
        search
    }

    /// Those of its scalars that differ, and of its indices.
    fn operands(&self, suspect: Suspect, side: Side, spot: Spot) -> Sources {
        let path = self.path(side, spot.who);
        let differs =
            |&number: &u32| suspect.pair().is_none_or(|pair| self.scalars_agree(pair, number) != Some(true));
        let cells = compared_cells(&path, spot.event);
        path.sources_of(
            spot.event,
            (0..cells.len() as u32).filter(differs).map(|number| cells.start + number),
        )
    }

    /// The operands of one side that the other has no assignment for, and for which it has another value. Where the
    /// two have one expression, operands go by their place in it, and otherwise by name.
    fn lone_assignments(&mut self, pair: [Spot; 2], side: Side) -> Vec<Suspect> {
        let paths = [0, 1].map(|side| self.path(side, pair[side].who));
        let operands = [0, 1].map(|side| {
            let sources = self.operands(Suspect(pair.map(Some)), side, pair[side]);
            Vec::from_iter(
                paths[side]
                    .by_event(&[sources.data, sources.choices].concat())
                    .into_iter()
                    .map(|(event, _)| event),
            )
        });
        let [own_form, other_form] =
            [0, 1].map(|side| (paths[side].site(pair[side].event).form, operands[side].len()));
        let (own, other): (&Path, &Path) = (&paths[side], &paths[1 - side]);
        let mut lone: Vec<Suspect> = Vec::new();
        for (place, &event) in
            operands[side].iter().enumerate().filter(|&(_, &event)| own.site(event).role == Role::Assignment)
        {
            let spot = Spot { event, ..pair[side] };
            if self.twin(side, spot) != Twin::None || self.diverging_branch(side, spot).is_some() {
                continue;
            }
            let stands_for_it = |&(index, &rival): &(usize, &u32)| {
                if own_form == other_form { index == place } else { other.name(rival) == own.name(event) }
            };
            let mut rivals = operands[1 - side].iter().enumerate().filter(stands_for_it);
            if rivals.any(|(_, &rival)| other.value(rival) != own.value(event)) {
                lone.push(Suspect::of(side, spot, None));
            }
        }
        lone
    }

    pub(super) fn search(&mut self, search: &mut Search) {
        let mut seen = FxHashSet::default();
        while let Some((side, who, cell)) = search.pending.pop_front() {
            if !seen.insert((side, who, cell)) {
                continue;
            }
            let path = self.path(side, who);
            let (event, number) = path.place_of(cell);
            let (spot, has_a_name) = (Spot { who, event }, has_a_name(path.site(event).role));
            match self.twin(side, spot) {
                Twin::Unknown => {}
                Twin::None => match self.diverging_branch(side, spot) {
                    Some(branch) => search.suspects.push(branch),
                    None => self.look_through(Suspect::of(side, spot, None), number, search),
                },
                Twin::At(twin) => {
                    let suspect = Suspect::of(side, spot, Some(twin));
                    let pair = suspect.pair().expect("it has a twin");
                    match self.scalars_agree(pair, number) {
                        Some(true) if !has_a_name || self.places_agree(pair) => {}
                        Some(_) if has_a_name => search.suspects.push(suspect),
                        _ => self.look_through(suspect, number, search),
                    }
                }
            }
        }
    }

    /// Goes on to what one scalar of an event was made from.
    fn look_through(&mut self, suspect: Suspect, number: u32, search: &mut Search) {
        let mut origins: [Origin; 2] = Default::default();
        for (side, spot) in suspect.spots() {
            let path = self.path(side, spot.who);
            let mut cells = Vec::from_iter(path.value_cells(spot.event).nth(number as usize));
            match path.site(spot.event).role {
                Role::Read | Role::AtomicRead => {
                    origins[side] = self.sides[side].origin_of_read(&path, spot, number).unwrap_or_default()
                }
                Role::Sample { .. } => {
                    cells.extend(path.operand_cells(spot.event));
                    let texels = self.sides[side].origins_of_sample(&path, spot, number).unwrap_or_default();
                    origins[side].stores.extend(
                        texels.into_iter().flat_map(|(_, origin)| [origin.stores, origin.updates].concat()),
                    );
                }
                Role::Lanes(kind) => {
                    cells.extend(path.operand_cells(spot.event).next_back());
                    for (who, cell) in self.sides[side].lanes(spot, kind, &[number]) {
                        let other = self.path(side, who);
                        search.add(side, who, other.sources([other.cell(cell).source]));
                    }
                }
                _ => {}
            }
            search.add(side, spot.who, path.sources_of(spot.event, cells));
        }
        match suspect.pair() {
            Some(pair) if !self.places_agree(pair) || !self.coordinates_agree(pair) => {}
            Some(_) => {
                search.unexplained.push(suspect.first());
                self.look_into_writes(&origins, search);
            }
            // Behind a read that one side lacks, it is of no note that the other lacks its writes.
            None => {
                let mut behind = Search::default();
                self.look_into_writes(&origins, &mut behind);
                search.pending.append(&mut behind.pending);
            }
        }
    }

    /// True of anything but a sample.
    fn coordinates_agree(&self, pair: [Spot; 2]) -> bool {
        let paths = [0, 1].map(|side| self.path(side, pair[side].who));
        let Some(scalar) = paths[0].site(pair[0].event).coordinates else { return true };
        let mut both = paths[0].operand_cells(pair[0].event).zip(paths[1].operand_cells(pair[1].event));
        both.all(|(own, other)| {
            self.values_agree(
                [paths[0].cell(own), paths[1].cell(other)].map(|cell| (scalar, cell.bits.unwrap_or(0))),
            )
        })
    }

    /// Takes those of one place's writes that the other side has not made alike.
    pub(super) fn look_into_writes(&mut self, origins: &[Origin; 2], search: &mut Search) {
        let hits = |side: Side| origins[side].stores.iter().chain(&origins[side].updates);
        let known =
            [0, 1].map(|side| FxHashSet::from_iter(hits(side).filter_map(|hit| self.fingerprint(side, hit))));
        for side in [0, 1] {
            let may_differ =
                |hit: &&Hit| self.fingerprint(side, hit).is_none_or(|own| !known[1 - side].contains(&own));
            for hit in Vec::from_iter(hits(side).filter(may_differ).take(MOST_WRITES)) {
                // Both sides' paths are then asked for in one round.
                if let Some(who) = self.namesake(side, hit.write.who) {
                    self.sides[1 - side].want(who);
                }
                let Some(spot) = self.sides[side].event_of(&hit.write) else { continue };
                if self.twin(side, spot) == Twin::None && self.diverging_branch(side, spot).is_none() {
                    search.suspects.push(Suspect::of(side, spot, None));
                } else {
                    let cell = self.path(side, spot.who).value_cells(spot.event).nth(hit.scalar as usize);
                    search.pending.extend(cell.map(|cell| (side, spot.who, cell)));
                }
            }
        }
    }

    /// None if its record has no values.
    fn fingerprint(&self, side: Side, Hit { write, scalar, .. }: &Hit) -> Option<Fingerprint> {
        let (header, who) = (self.sides[side].header(), write.who);
        Some(Fingerprint {
            step: who.step,
            pass: header.shader(who).pass,
            invocation: header.id_of(who),
            site: self.sides[side].key(who, write.listed.site),
            bits: write.bits(if write.is_atomic() { OPERAND } else { *scalar })?,
        })
    }
}
