//! Reads one invocation's events, an interval at a time.

use super::signals::Signals;
use crate::passes::sanitize::catalog::{Access, EventKind, Fence, MemoryKind, Signal};
use crate::passes::sanitize::{Catalog, layout};

const OF_A_TILE: u16 = 1 << 15;
const PAIRS_A_CACHE_LINE: usize = 8;

/// One access by one invocation.
#[derive(Clone, Copy)]
pub struct Touch {
    /// Its place in the catalog.
    pub event: u32,
    /// Its lane, with [`OF_A_TILE`] for a cooperative matrix, since any lane of a subgroup may hold any element.
    pub agent: u16,
    /// These two are the catalog's, which the sweeps over all touches need not then look up.
    pub kind: MemoryKind,
    pub writes: bool,
    pub region: u32,
    pub offset: u32,
    /// The hash of what a plain store wrote.
    pub value: u32,
    /// How many subgroup barriers its lane had passed in this interval.
    pub subgroup_barriers: u32,
}

impl Touch {
    #[inline]
    pub fn access(self, catalog: &Catalog) -> &Access {
        access_of(catalog, self.event)
    }

    #[inline]
    pub fn lane(self) -> u32 {
        (self.agent & !OF_A_TILE).into()
    }
}

#[inline]
pub fn access_of(catalog: &Catalog, event: u32) -> &Access {
    match &catalog.events[event as usize].kind {
        EventKind::Access(access) => access,
        _ => unreachable!("only an access makes a touch"),
    }
}

/// What ends an interval.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// With its place in the catalog, and the hash of its loops' iterations.
    Barrier(u32, u32),
    End,
    /// The events end, or stop making sense, before the invocation did.
    Cut,
}

pub struct Lane<'a> {
    rest: &'a [[u32; 2]],
    /// These are of the latest interval.
    pub stop: Stop,
    /// All its signals, and those that other workgroups can see. None until it has any.
    signals: Option<Box<[Signals; 2]>>,
    /// Known once it has passed a subgroup barrier.
    pub subgroup: Option<u32>,
}

impl<'a> Lane<'a> {
    pub fn new(words: &'a [u32]) -> Self {
        Self { rest: words.as_chunks().0, stop: Stop::Cut, signals: None, subgroup: None }
    }

    pub fn signals(&self) -> &Signals {
        self.signals.as_ref().map_or(&Signals::NONE, |both| &both[0])
    }

    pub fn signals_to_other_groups(&self) -> Option<&Signals> {
        self.signals.as_ref().map(|both| &both[1])
    }

    #[inline(never)]
    fn note_fence(&mut self, &fence: &Fence, touches: usize) {
        let [near, far] = &mut **self.signals.get_or_insert_default();
        near.note_fence(fence, touches as u32);
        if fence.crosses_groups {
            far.note_fence(fence, touches as u32);
        }
    }

    #[inline(never)]
    fn note_signal(&mut self, &signal: &Signal, before: usize, after: usize) {
        let [near, far] = &mut **self.signals.get_or_insert_default();
        near.note_signal(signal, before as u32, after as u32);
        if signal.crosses_groups {
            let fence = if signal.fence.crosses_groups { signal.fence } else { Fence::default() };
            far.note_signal(Signal { fence, ..signal }, before as u32, after as u32);
        }
    }

    /// Adds the touches of its next interval. `index` is its own.
    #[inline(always)]
    pub fn advance(&mut self, catalog: &Catalog, index: u32, touches: &mut Vec<Touch>) {
        self.signals.iter_mut().for_each(|both| **both = Default::default());
        self.stop = self.read_interval(catalog, index, touches).unwrap_or(Stop::Cut);
    }

    #[inline(always)]
    fn read_interval(&mut self, catalog: &Catalog, lane: u32, touches: &mut Vec<Touch>) -> Option<Stop> {
        let mut subgroup_barriers = 0;
        loop {
            let [first, second] = self.next_pair()?;
            let (head, value) = (first & catalog.head_mask, first & !catalog.head_mask);
            if head == layout::END {
                return Some(Stop::End);
            }
            if head == layout::SUBGROUP_BARRIER {
                self.subgroup = Some(second);
                subgroup_barriers += 1;
                continue;
            }
            let (event, before) = (head.wrapping_sub(layout::FIRST_EVENT), touches.len());
            let access = match &catalog.event(head)?.kind {
                EventKind::Access(access) => access,
                EventKind::Barrier(_) => return Some(Stop::Barrier(event, second)),
                EventKind::Fence(fence) => {
                    self.note_fence(fence, before);
                    continue;
                }
                EventKind::Signal(signal) => {
                    self.note_signal(signal, before, before);
                    continue;
                }
            };
            let [region, stride] = if access.has_region { self.next_pair()? } else { [0; 2] };
            if second != layout::NO_OFFSET {
                let (agent, kind, writes) = (lane as u16, catalog.spaces[access.space].kind, access.writes);
                touches.push(Touch {
                    event,
                    agent,
                    kind,
                    writes,
                    region,
                    offset: second,
                    value,
                    subgroup_barriers,
                });
                if let Some(lines) = access.tile_lines {
                    spread_over_tile(touches, lines, stride);
                }
            }
            if let Some(signal) = access.signal.as_ref().filter(|signal| signal.may_order()) {
                self.note_signal(signal, before, touches.len());
            }
        }
    }

    #[inline]
    fn next_pair(&mut self) -> Option<[u32; 2]> {
        self.rest.split_off_first().copied()
    }
}

/// Adds the touches of each lane's next interval.
pub fn advance_all(catalog: &Catalog, lanes: &mut [Lane], touches: &mut Vec<Touch>) {
    // A processor cannot prefetch so many streams. In a loop of their own, their cache misses overlap.
    let ahead = lanes.iter().filter_map(|lane| lane.rest.get(PAIRS_A_CACHE_LINE - 1));
    std::hint::black_box(ahead.fold(0, |all, pair| all | pair[0]));
    for (lane, index) in lanes.iter_mut().zip(0..) {
        lane.advance(catalog, index, touches);
    }
}

/// Makes the last touch one for each line of its tile.
#[cold]
fn spread_over_tile(touches: &mut Vec<Touch>, lines: u32, stride: u32) {
    let Some(first) = touches.pop() else { return };
    let of_line = |line: u32| Touch {
        agent: first.agent | OF_A_TILE,
        offset: first.offset.wrapping_add(line.wrapping_mul(stride)),
        ..first
    };
    touches.extend((0..lines).map(of_line));
}
