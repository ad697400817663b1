//! Whether atomics and fences hand an access over from one invocation to another.
//!
//! Which atomic saw which is a matter of timing, so any that could order two accesses are taken to. The writer must
//! still release its write before its atomic, and the other must acquire it after its own.

use crate::passes::sanitize::catalog::{Access, AtomicUse, ByKind, Fence, MemoryKind, Signal};

/// A lane's atomics and fences in one interval, by their places among the touches.
#[derive(Clone, Copy, Default)]
pub struct Signals {
    /// The touches before each of these are followed by an atomic write, by a release, and by both in that order.
    pub last_send: Option<u32>,
    pub last_release: ByKind<Option<u32>>,
    pub last_sent_release: ByKind<Option<u32>>,
    /// The touches from each of these on follow an atomic read, and an acquire after that.
    pub first_receipt: Option<u32>,
    pub first_received_acquire: ByKind<Option<u32>>,
    pub has_acquired: ByKind<bool>,
}

/// What stands after an access, and what before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct HandOver {
    pub sent: Side,
    pub received: Side,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Nothing,
    Atomic,
    /// An atomic, with a fence between it and the access.
    Fenced,
}

impl Side {
    pub fn new(has_atomic: bool, is_fenced: bool) -> Self {
        match (has_atomic, is_fenced) {
            (_, true) => Self::Fenced,
            (true, false) => Self::Atomic,
            (false, false) => Self::Nothing,
        }
    }
}

/// How atomics order two accesses, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    None,
    Unfenced,
    HandedOver,
}

impl Signals {
    pub const NONE: Self = Self {
        last_send: None,
        last_release: [None; 3],
        last_sent_release: [None; 3],
        first_receipt: None,
        first_received_acquire: [None; 3],
        has_acquired: [false; 3],
    };

    pub fn around(&self, touch: usize, kind: MemoryKind) -> HandOver {
        let is_before = |end: Option<u32>| end.is_some_and(|end| touch < end as usize);
        let is_from = |start: Option<u32>| start.is_some_and(|start| touch >= start as usize);
        HandOver {
            sent: Side::new(is_before(self.last_send), is_before(self.last_sent_release[kind as usize])),
            received: Side::new(
                is_from(self.first_receipt),
                is_from(self.first_received_acquire[kind as usize]),
            ),
        }
    }

    /// `touches` is how many there are so far.
    pub fn note_fence(&mut self, fence: Fence, touches: u32) {
        for kind in 0..MemoryKind::ALL.len() {
            if fence.releases[kind] {
                self.last_release[kind] = Some(touches);
            }
            self.has_acquired[kind] |= fence.acquires[kind];
            if fence.acquires[kind] && self.first_receipt.is_some() {
                self.first_received_acquire[kind].get_or_insert(touches);
            }
        }
    }

    /// With how many touches there are before it and after it.
    pub fn note_signal(&mut self, signal: Signal, before: u32, after: u32) {
        self.note_fence(Fence { acquires: ByKind::default(), ..signal.fence }, before);
        if signal.sends {
            (self.last_send, self.last_sent_release) = (Some(before), self.last_release);
        }
        if signal.receives {
            self.first_receipt.get_or_insert(after);
        }
        self.note_fence(Fence { releases: ByKind::default(), ..signal.fence }, after);
    }
}

pub fn order(a: (&Access, HandOver), b: (&Access, HandOver)) -> Order {
    let one_way = |(first, of_first): (&Access, HandOver), (second, of_second): (&Access, HandOver)| {
        // Whoever has seen that all have counted may read or reset the count.
        let takes_stock =
            first.atomic.is_some() && matches!(second.atomic, Some(AtomicUse::Sets | AtomicUse::Observes));
        match (of_first.sent, of_second.received) {
            (_, Side::Nothing) => Order::None,
            _ if takes_stock => Order::HandedOver,
            (Side::Nothing, _) => Order::None,
            (Side::Fenced, Side::Fenced) => Order::HandedOver,
            // A read has nothing to release.
            _ if !first.writes => Order::HandedOver,
            _ => Order::Unfenced,
        }
    };
    one_way(a, b).max(one_way(b, a))
}
