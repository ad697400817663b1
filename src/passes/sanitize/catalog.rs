//! What the pass tells the host of one module, so that the shader need write only numbers.

use std::ops::Range;
use std::sync::Arc;

use super::dialect::Dialect;
use super::template::MessageTemplate;
use super::{Check, Checks, layout};
use crate::Location;
use crate::spirv::Id;

#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub checks: Checks,
    pub dialect: Dialect,
    /// Whether its invocations are pixels, each of which is analyzed as a workgroup of one.
    pub is_of_pixels: bool,
    /// The report buffer's number for the first of `sites`.
    pub first_site: u32,
    pub sites: Vec<Site>,
    pub sinks: Vec<SinkSite>,
    pub events: Vec<Event>,
    pub spaces: Vec<Space>,
    /// The bits of an event's first word that are its head. The rest are the hash of what it writes.
    pub head_mask: u32,
    /// Whether invocations count their ends. At an uneven barrier, a driver may drop some with their suspects.
    pub counts_ends: bool,
    /// Whether the race detector keeps every invocation of a finding.
    pub keeps_spreads: bool,
}

/// A place in the author's code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spot {
    pub location: Option<Location>,
    /// Where there is no line: the instruction and its function, in words.
    pub instruction: Option<String>,
    /// The instruction's result, or else its first operand.
    pub id: u32,
    /// The name that its module is shown by.
    pub module: Arc<str>,
    /// None in an entry point, and in a function with no name.
    pub helper: Option<Arc<Helper>>,
    /// The checks whose findings the user lets pass here.
    pub allowed: Checks,
}

/// What the spots of one line have in common.
pub type SpotKey = (Option<Location>, Option<String>);

#[derive(Debug, PartialEq, Eq)]
pub struct Helper {
    pub name: String,
    /// The lines that call it. If there are several, a site's values start with the number of one.
    pub callers: Vec<Option<Location>>,
}

impl Spot {
    pub fn key(&self) -> SpotKey {
        (self.location.clone(), self.instruction.clone())
    }

    /// Its file and line, or else its instruction.
    pub fn describe(&self) -> String {
        self.instruction.clone().or(self.location.as_ref().map(Location::to_string)).unwrap_or_default()
    }

    pub fn has_several_callers(&self) -> bool {
        self.helper.as_ref().is_some_and(|helper| helper.callers.len() > 1)
    }
}

/// A test that an invocation makes on its own.
#[derive(Clone, Debug)]
pub struct Site {
    pub check: Check,
    pub spot: Spot,
    pub template: MessageTemplate,
    /// How many of it a driver compiles, having inlined its function.
    pub copies: u32,
    pub advice: Advice,
    pub role: Role,
    /// If it waits for a sink: the value whose shadow it sets.
    pub spoils: Option<Id>,
    /// Whether it waits for a sink and stands in a short loop, which a driver would unroll but for its code.
    pub is_hot: bool,
    /// Whether its values start with the number of lines that the invocation had come to.
    pub has_time: bool,
}

/// What it means that a site or the race detector has seen something. A number is a varying's location.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Fault,
    /// Its text says what cannot be judged.
    Unchecked,
    /// A read of shared memory gave the fill, and that reached a sink. It is a fault beside an `UnwrittenRead`.
    ReadOfFill,
    UnwrittenRead,
    /// It is a fault beside a `ReadOfVarying` that reached a sink.
    UnwrittenVarying(u32),
    ReadOfVarying(u32),
    /// It is a fault unless the vertex shader's own explains it.
    NanInVarying(u32),
    /// A bad value of another invocation reached a sink. Its one value is the site that made it.
    FromAnotherLane,
    /// It has the values of the site before it, in an invocation that passed that site's value on.
    PassedOn,
}

/// Where a bad value matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sink {
    SharedMemory,
    Buffer,
    Image,
    Output,
    Index,
    Message,
    Branch,
    Vote,
    Unfollowed,
}

#[derive(Clone, Debug)]
pub struct SinkSite {
    pub kind: Sink,
    pub spot: Spot,
}

impl Sink {
    pub fn noun(self) -> &'static str {
        match self {
            Self::SharedMemory => "shared memory",
            Self::Buffer => "a buffer",
            Self::Image => "an image",
            Self::Output => "an output",
            Self::Index => "an index",
            Self::Message => "a message",
            Self::Branch => "a branch",
            Self::Vote => "a subgroup's vote",
            Self::Unfollowed => "an operation that it cannot be followed through",
        }
    }
}

/// What a finding says beside its text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Advice {
    pub note: Option<&'static str>,
    pub help: Option<&'static str>,
}

impl Site {
    /// How many its values take.
    pub fn words(&self) -> u32 {
        u32::from(self.has_time) + u32::from(self.spot.has_several_callers()) + self.template.words()
    }
}

#[derive(Clone, Debug)]
pub struct Event {
    pub spot: Spot,
    pub kind: EventKind,
}

#[derive(Clone, Debug)]
pub enum EventKind {
    /// Its second word is a hash of the iterations of the loops around it.
    Barrier(Fence),
    Fence(Fence),
    /// Its second word is the offset. If it has a region, that starts a second pair, which a tile's stride ends.
    Access(Access),
    /// An atomic on memory that no plain access shares. It matters only as a way to hand data over.
    Signal(Signal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    Shared,
    Buffer,
    Image,
}

/// By a [`MemoryKind`]'s number.
pub type ByKind<T> = [T; MemoryKind::ALL.len()];

impl MemoryKind {
    pub const ALL: [Self; 3] = [Self::Shared, Self::Buffer, Self::Image];
}

/// The memory that an instruction orders.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fence {
    pub releases: ByKind<bool>,
    pub acquires: ByKind<bool>,
    pub crosses_groups: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Signal {
    /// Whether it writes, in a shader where any atomic receives.
    pub sends: bool,
    /// Whether it reads, and the shader uses what it read as more than data.
    pub receives: bool,
    pub crosses_groups: bool,
    pub fence: Fence,
}

impl Signal {
    #[inline]
    pub fn may_order(&self) -> bool {
        self.sends || self.receives || self.fence.releases.contains(&true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AtomicUse {
    /// It throws away what was there, so it races with one that accumulates.
    Sets,
    Accumulates,
    /// It reads data, so it races with one that sets or accumulates.
    Observes,
    /// It is a flag's or a lock's, where any order is meant.
    Synchronizes,
}

impl AtomicUse {
    /// Whether the order of the two matters.
    #[inline]
    pub fn conflicts_with(self, other: Self) -> bool {
        self != other && self != Self::Synchronizes && other != Self::Synchronizes
    }
}

#[derive(Clone, Debug)]
pub struct Access {
    pub space: usize,
    pub name: PlaceTemplate,
    /// Whether it names a region of its space: an element of a descriptor array, a reference's buffer, or a layer.
    pub has_region: bool,
    /// What it covers, from its offset.
    pub runs: Vec<Range<u32>>,
    /// For a cooperative matrix: how often it covers that, a stride apart.
    pub tile_lines: Option<u32>,
    pub reads: bool,
    pub writes: bool,
    /// Some too for a plain read that may be stale.
    pub atomic: Option<AtomicUse>,
    pub signal: Option<Signal>,
    pub is_coherent: bool,
    pub needs: Needs,
    /// Whether reading what nothing wrote is a fault only beside a [`Role::ReadOfFill`].
    pub waits_for_use: bool,
}

/// How much of what an access covers must have been written before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Needs {
    Nothing,
    Some,
    All,
    /// What it reads cannot be followed.
    Unknown,
}

/// Memory in which offsets can be compared: a shared variable, a binding, or all that references reach.
#[derive(Clone, Debug)]
pub struct Space {
    pub kind: MemoryKind,
    pub starts_unwritten: bool,
    /// Whether several bindings have it.
    pub is_aliased: bool,
    /// Divides the start and the end of every access to it.
    pub granule: u32,
}

impl Space {
    pub fn is_shared(&self) -> bool {
        self.kind == MemoryKind::Shared
    }

    pub fn note_granule(&mut self, multiples: impl IntoIterator<Item = u32>) {
        self.granule = multiples.into_iter().fold(self.granule, num_integer::gcd);
    }
}

/// A name such as `tile[].x`, whose indices are worked out from an offset.
#[derive(Clone, Debug)]
pub struct PlaceTemplate {
    /// Around the indices.
    pub pieces: Vec<String>,
    pub indices: Vec<IndexSource>,
    /// The part of the offset that no index gives.
    pub constant: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IndexSource {
    Stride(u32),
    Region,
    Unknown,
}

impl Catalog {
    pub fn is_empty(&self) -> bool {
        self.sites.is_empty() && self.events.is_empty()
    }

    /// The event with this head.
    #[inline]
    pub fn event(&self, head: u32) -> Option<&Event> {
        self.events.get(head.wrapping_sub(layout::FIRST_EVENT) as usize)
    }
}

impl Access {
    /// A plain one, which needs nothing.
    pub fn read(space: usize, name: PlaceTemplate, runs: Vec<Range<u32>>) -> Self {
        let (has_region, tile_lines, writes, atomic, signal, is_coherent, waits_for_use) = Default::default();
        let needs = Needs::Nothing;
        Self {
            space,
            name,
            has_region,
            runs,
            tile_lines,
            reads: true,
            writes,
            atomic,
            signal,
            is_coherent,
            needs,
            waits_for_use,
        }
    }

    /// Whether its event has the hash of what it writes.
    pub fn has_value(&self) -> bool {
        self.writes && !self.reads && self.tile_lines.is_none()
    }

    /// Whether the order of the two matters, if they meet.
    #[inline]
    pub fn conflicts_with(&self, other: &Self) -> bool {
        match self.atomic.zip(other.atomic) {
            Some((own, other)) => own.conflicts_with(other),
            None => self.writes || other.writes,
        }
    }

    pub fn verb(&self) -> &'static str {
        let reads = self.reads && self.atomic != Some(AtomicUse::Sets);
        let writes = self.writes && self.atomic != Some(AtomicUse::Observes);
        match (self.signal.is_some(), reads, writes) {
            (false, _, false) => "read",
            (false, false, true) => "written",
            (false, true, true) => "updated",
            (true, _, false) => "read atomically",
            (true, false, true) => "written atomically",
            (true, true, true) => "updated atomically",
        }
    }
}

impl PlaceTemplate {
    pub fn render(&self, region: u32, offset: u32) -> String {
        let shown = self.indices.iter().map(|&source| match source {
            IndexSource::Stride(stride) => (self.less_wider_strides(offset, stride) / stride).to_string(),
            IndexSource::Region => region.to_string(),
            IndexSource::Unknown => String::new(),
        });
        super::template::interleave(&self.pieces, shown)
    }

    fn less_wider_strides(&self, offset: u32, stride: u32) -> u32 {
        let mut wider: Vec<u32> = Vec::new();
        for source in &self.indices {
            if let IndexSource::Stride(other) = *source {
                wider.extend((other > stride).then_some(other));
            }
        }
        wider.sort_unstable();
        wider.iter().rev().fold(offset.wrapping_sub(self.constant), |rest, wider| rest % wider)
    }
}
