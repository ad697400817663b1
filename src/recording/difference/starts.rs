//! Suspects that no value leads to: a vertex behind a fragment, an earlier step's write, and an unwritten read.

use rustc_hash::FxHashMap;

use super::search::Search;
use super::twins::Twin;
use super::{Comparison, Difference, Root, Side, Suspect};
use crate::passes::record::program::{Role, Space};
use crate::recording::history::{Memory, Write};
use crate::recording::inquiry::{Scalars, Spot};
use crate::recording::order::Origin;
use crate::recording::path::EventId;
use crate::recording::{Stage, Who};

const MOST_VERTICES: u64 = 4096;

impl<'a> Comparison<'a, '_> {
    /// Whether it is a fragment's, and that has other inputs on the other side, or is not there.
    pub(super) fn may_come_from_vertices(&self, suspect: Suspect, unexplained: &[(Side, Spot)]) -> bool {
        let (side, Spot { who, .. }) = suspect.first();
        let is_an_input =
            |&(side, spot): &(Side, Spot)| self.path(side, spot.who).space(spot.event) == Some(Space::Input);
        let others = self.namesake(side, who).map_or(0, |who| self.sides[1 - side].namesakes(who).len());
        self.sides[side].header().stage_of(who) == Some(Stage::Fragment)
            && (unexplained.iter().any(is_an_input) || self.sides[side].namesakes(who).len() != others)
    }

    /// For a texel whose fragments all agree, so that another of them has won.
    pub(super) fn vertex_behind_targets(&mut self, origins: &[Origin; 2]) -> Option<Suspect> {
        let write = origins[0].stores.iter().chain(&origins[0].updates).next()?.write;
        let fragment = self.sides[0].event_of(&write).filter(|_| write.site().role == Role::Attachment)?;
        (self.sides[0].header().stage_of(write.who) == Some(Stage::Fragment))
            .then(|| self.first_differing_vertex((0, fragment)))?
    }

    pub(super) fn first_differing_vertex(&mut self, (side, fragment): (Side, Spot)) -> Option<Suspect> {
        let first = Who { shader: fragment.who.shader.checked_sub(1)?, ticket: 0, ..fragment.who };
        let count = self.sides[side].header().shader(first).invocations().min(MOST_VERTICES) as u32;
        let mut search = Search::default();
        for vertex in (0..count).map(|number| Who { number, ..first }) {
            for (side, who) in [(side, Some(vertex)), (1 - side, self.namesake(side, vertex))] {
                let who = who
                    .filter(|&who| self.sides[side].want(who))
                    .and_then(|who| self.sides[side].namesakes(who).pop());
                let Some((who, path)) = who.and_then(|who| Some((who, self.sides[side].path(who)?))) else {
                    continue;
                };
                let is_output = |event: &EventId| {
                    path.pointer(*event).is_some_and(|own| path.program.variable(own.variable).is_output)
                };
                let outputs = (0..path.events.len() as EventId).filter(is_output);
                search
                    .pending
                    .extend(outputs.flat_map(|event| path.value_cells(event)).map(|cell| (side, who, cell)));
            }
        }
        self.search(&mut search);
        self.earliest(&search.suspects)
    }

    /// Of all the stores to buffers and images before a step.
    pub(super) fn first_differing_write(&mut self, step: u32) -> Option<Suspect> {
        let mut by_dispatch: Vec<[Vec<Write>; 2]> = Vec::new();
        for side in [0, 1] {
            let (recording, header) = (self.sides[side].recording, self.sides[side].header());
            let earlier = recording.records().filter(|(_, who)| who.step < step);
            for write in
                earlier.filter_map(|(at, _)| Write::at(recording, at)).filter(|write| !write.is_atomic())
            {
                let dispatch =
                    write.who.step as usize * header.passes.len() + header.shader(write.who).pass as usize;
                by_dispatch.resize_with(by_dispatch.len().max(dispatch + 1), Default::default);
                by_dispatch[dispatch][side].push(write);
            }
        }
        let write = by_dispatch.iter().find_map(|writes| self.first_differing_of(writes))?;
        if let Some(who) = self.namesake(0, write.who) {
            self.sides[1].want(who);
        }
        let spot = self.sides[0].event_of(&write)?;
        let Twin::At(twin) = self.twin(0, spot) else { return None };
        Some(Suspect::of(0, spot, Some(twin)))
    }

    /// The first side's, among the last that each invocation has made to each place from each site.
    fn first_differing_of(&self, writes: &[Vec<Write<'a>>; 2]) -> Option<Write<'a>> {
        let [own, other] = [0, 1].map(|side| {
            let header = self.sides[side].header();
            let with_key = |&write: &Write<'a>| {
                let address =
                    write.address(header).filter(|address| matches!(address.memory, Memory::Resource(_)))?;
                Some((
                    (
                        header.id_of(write.who),
                        self.sides[side].key(write.who, write.listed.site),
                        address.offset,
                    ),
                    write,
                ))
            };
            FxHashMap::from_iter(writes[side].iter().filter_map(with_key))
        });
        let value = |write: &Write, number: u32| {
            Some((write.program.scalar_at(write.listed.ty, number)?.0, write.bits(number)?))
        };
        let differs = |first: &Write, second: &Write| {
            let mut both = (0..first.program.ty(first.listed.ty).scalars)
                .map_while(|number| value(first, number).zip(value(second, number)));
            both.any(|(own, other)| !self.values_agree([own, other]))
        };
        let differing =
            own.iter().filter(|(key, write)| other.get(key).is_some_and(|twin| differs(write, twin)));
        differing.map(|(_, &write)| write).min_by_key(|write| (write.who, write.at))
    }

    /// For results that differ only in plain runs. A driver may do as it likes with a variable that nothing has
    /// written, so this finds the first such read in the result's workgroup that only one side has.
    pub fn lone_unwritten_read(&mut self, results: &[Scalars; 2]) -> Option<Difference> {
        for side in [1, 0] {
            let origin = self.sides[side].origin_of_result(&results[side], 0);
            let Some(writer) = origin.stores.first().or(origin.updates.first()).map(|hit| hit.write.who)
            else {
                continue;
            };
            for who in self.sides[side]
                .header()
                .shader(writer)
                .neighbours(writer.number)
                .map(|number| Who { number, ..writer })
            {
                let Some(path) = self.sides[side].path(who) else { continue };
                let is_unwritten = |&event: &EventId| {
                    path.site(event).role == Role::Read
                        && matches!(path.space(event), Some(Space::Private(_)))
                };
                let mut reads =
                    (0..path.events.len() as EventId).filter(is_unwritten).map(|event| Spot { who, event });
                if let Some(read) = reads.find(|&read| self.twin(side, read) == Twin::None) {
                    return Some(self.describe(&Root {
                        suspect: Suspect::of(side, read, None),
                        unexplained: vec![(side, read)],
                    }));
                }
            }
        }
        None
    }
}
