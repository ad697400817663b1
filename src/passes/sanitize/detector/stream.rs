//! Reads one invocation's events, an interval at a time.

use crate::passes::sanitize::catalog::{Access, EventKind, Signal};
use crate::passes::sanitize::{Catalog, layout};

/// One access by one invocation.
#[derive(Clone, Copy)]
pub struct Touch {
    /// Its place in the catalog.
    pub event: u32,
    pub lane: u32,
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
    /// With its place in the catalog.
    Barrier(u32),
    End,
    /// The events end, or stop making sense, before the invocation did.
    Cut,
}

/// A lane's atomics in one interval, by their places among its touches.
#[derive(Clone, Copy, Default)]
pub struct Signals {
    /// The touches before this one are followed by an atomic write.
    pub last_send: Option<usize>,
    /// This touch, and all after it, follow an atomic read.
    pub first_receipt: Option<usize>,
}

/// Whether an access may be one side of a hand-over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct HandOver {
    pub is_sent: bool,
    pub is_received: bool,
}

impl Signals {
    pub fn around(self, touch: usize) -> HandOver {
        HandOver {
            is_sent: self.last_send.is_some_and(|send| touch < send),
            is_received: self.first_receipt.is_some_and(|receipt| touch >= receipt),
        }
    }

    fn note(&mut self, signal: Signal, before: usize, after: usize) {
        if signal.sends {
            self.last_send = Some(before);
        }
        if signal.receives {
            self.first_receipt.get_or_insert(after);
        }
    }
}

impl HandOver {
    /// Which atomic saw which is a matter of timing, so any that could order the two are taken to.
    pub fn may_order(self, other: Self) -> bool {
        (self.is_sent && other.is_received) || (other.is_sent && self.is_received)
    }
}

pub struct Lane<'a> {
    rest: &'a [[u32; 2]],
    /// These are of the latest interval.
    pub stop: Stop,
    pub signals: Signals,
    pub buffer_signals: Signals,
    pub shared_signals: Signals,
    /// Known once it has passed a subgroup barrier.
    pub subgroup: Option<u32>,
}

impl<'a> Lane<'a> {
    pub fn new(words: &'a [u32]) -> Self {
        let signals = Signals::default();
        Self {
            rest: words.as_chunks().0,
            stop: Stop::Cut,
            signals,
            buffer_signals: signals,
            shared_signals: signals,
            subgroup: None,
        }
    }

    /// Adds the touches of its next interval. `index` is its own.
    pub fn advance(&mut self, catalog: &Catalog, index: u32, touches: &mut Vec<Touch>) {
        (self.signals, self.buffer_signals, self.shared_signals) = Default::default();
        self.stop = self.read_interval(catalog, index, touches).unwrap_or(Stop::Cut);
    }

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
            let signal = match &catalog.event(head)?.kind {
                EventKind::Barrier => return Some(Stop::Barrier(event)),
                EventKind::Signal(signal) => Some(*signal),
                EventKind::Access(access) => {
                    let (offset, region) = (second, if access.has_region { self.next_pair()?[0] } else { 0 });
                    if offset != layout::NO_OFFSET {
                        touches.push(Touch { event, lane, region, offset, value, subgroup_barriers });
                    }
                    access.signal
                }
            };
            if let Some(signal) = signal {
                self.signals.note(signal, before, touches.len());
                if signal.orders_shared_memory {
                    self.shared_signals.note(signal, before, touches.len());
                }
                if signal.crosses_groups {
                    self.buffer_signals.note(signal, before, touches.len());
                }
            }
        }
    }

    #[inline]
    fn next_pair(&mut self) -> Option<[u32; 2]> {
        self.rest.split_off_first().copied()
    }
}
