//! A variable or a part of one, and its value at some moment.

use std::rc::Rc;

use bytes::Bytes;

use super::memory::{self, Accesses, Origin};
use super::{Time, Trace, after, events_by};
use crate::format::Scalar;
use crate::passes::record::program::{Program, Register, Role, Shape, SiteId, Space, TypeId, VariableId};
use crate::recording::history::{Address, Memory};
use crate::recording::path::{CellId, Change, EventId, Made};
use crate::recording::shown::Shown;
use crate::recording::{Header, Who};

/// A larger place is not compared whole to see whether it has changed.
const MOST_SCALARS_COMPARED: u32 = 1024;

/// What holds a place's value. One that was given before the event `since` is of an earlier call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holder {
    Registers {
        first: Register,
        since: EventId,
    },
    /// The latest event of a site.
    NamedValue {
        site: SiteId,
        since: EventId,
    },
    /// None for the array of descriptors itself.
    Memory {
        variable: VariableId,
        descriptor: Option<u32>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub holder: Holder,
    pub ty: TypeId,
    /// Within its holder: in bytes, and in scalars.
    pub offset: u64,
    pub first_scalar: u64,
}

/// One scalar of a place.
#[derive(Clone, Default, PartialEq)]
pub enum Content {
    /// Nothing has written it.
    #[default]
    Unset,
    /// It was too large to be recorded, was raced for, or lies outside its buffer.
    Unknown,
    /// With the cells that it comes from. It has none if it is a constant, or as its pass started.
    Bits(u64, Vec<(Who, CellId)>),
}

/// What is known of memory, which is fetched only when it is asked for.
pub trait Memories {
    fn accesses(&self, trace: &Trace) -> Rc<Accesses>;
    /// A resource's bytes as an invocation's pass started.
    fn first_bytes(&self, who: Who, resource: usize) -> Option<Bytes>;
}

/// An invocation at one time.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub header: &'a Header,
    pub trace: &'a Trace<'a>,
    pub time: Time,
    pub memories: &'a dyn Memories,
}

impl Place {
    pub fn whole(holder: Holder, ty: TypeId) -> Self {
        Self { holder, ty, offset: 0, first_scalar: 0 }
    }

    /// A member, an element or a component.
    pub fn part(self, program: &Program, index: u64) -> Option<Self> {
        let (ty, offset, scalars) = program.part(self.ty, index)?;
        let part = match self.holder {
            Holder::Memory { variable, descriptor: None } => {
                Self::whole(Holder::Memory { variable, descriptor: Some(index as u32) }, ty)
            }
            holder => Self {
                holder,
                ty,
                offset: self.offset.wrapping_add(offset),
                first_scalar: self.first_scalar.wrapping_add(scalars),
            },
        };
        Some(part.unwrapped(program))
    }

    /// What a compiler's wrapper holds.
    pub fn unwrapped(self, program: &Program) -> Self {
        match &program.ty(self.ty).shape {
            Shape::Struct(members) if members.len() == 1 && members[0].name.is_empty() => {
                self.part(program, 0).unwrap_or(self)
            }
            _ => self,
        }
    }
}

impl Content {
    pub fn bits(&self) -> Option<u64> {
        if let Self::Bits(bits, _) = self { Some(*bits) } else { None }
    }
}

impl<'a> Moment<'a> {
    pub fn program(&self) -> &'a Program {
        self.trace.path.program
    }

    /// How many members, elements or components.
    pub fn length(&self, place: Place) -> u64 {
        match (place.holder, &self.program().ty(place.ty).shape) {
            (Holder::Memory { variable, descriptor: None }, _) => {
                self.header.shader(self.trace.who).descriptors[variable as usize].len() as u64
            }
            (Holder::Memory { .. }, &Shape::Array { length: 0, stride, .. }) => {
                self.address(place).map_or(0, |address| address.room / u64::from(stride.max(1)))
            }
            _ => self.program().length(place.ty).into(),
        }
    }

    fn address(&self, place: Place) -> Option<Address> {
        let Holder::Memory { variable, descriptor } = place.holder else { return None };
        Address::of(self.header, self.trace.who, variable, descriptor?, place.offset)
    }

    /// What a buffer reference points at, if the invocation ever follows it.
    pub fn target(&self, place: Place) -> Option<Place> {
        let is_a_reference = matches!(self.program().ty(place.ty).shape, Shape::Scalar(Scalar::Pointer));
        let address = is_a_reference.then(|| self.content(place, 0).bits())??;
        let mut pointers = self.trace.path.pointers.iter();
        let followed = pointers.find(|one| matches!(one.made, Made::Followed(_)) && one.offset == address)?;
        let holder = Holder::Memory { variable: followed.variable, descriptor: Some(0) };
        Some(Place { offset: address, ..Place::whole(holder, followed.ty) }.unwrapped(self.program()))
    }

    /// With any runtime array empty.
    pub fn value(&self, place: Place) -> Shown {
        Shown::of(self.program(), place.ty, 0, &|number| self.content(place, number).bits())
    }

    pub fn scalars(&self, place: Place) -> std::ops::Range<u32> {
        0..self.program().ty(place.ty).scalars
    }

    /// Of the scalar with this number.
    pub fn content(&self, place: Place, number: u32) -> Content {
        let (path, who, within) = (&self.trace.path, self.trace.who, place.first_scalar as u32 + number);
        let of_cells = |bits: Option<u64>, cells: Vec<CellId>| {
            bits.map_or(Content::Unknown, |bits| {
                Content::Bits(bits, cells.into_iter().map(|cell| (who, cell)).collect())
            })
        };
        match place.holder {
            Holder::Registers { first, since } => match self.change(first + within, since) {
                Some(change) => of_cells(change.bits, path.sources([change.source]).data),
                None => Content::Unset,
            },
            Holder::NamedValue { site, since } => {
                let cell = self
                    .trace
                    .latest_of(site, since, self.time)
                    .and_then(|event| path.value_cells(event).nth(within as usize));
                cell.map_or(Content::Unset, |cell| of_cells(path.cell(cell).bits, vec![cell]))
            }
            Holder::Memory { .. } => self.in_memory(place, number).unwrap_or(Content::Unknown),
        }
    }

    /// The latest of a register.
    pub(super) fn change(&self, register: Register, since: EventId) -> Option<Change> {
        let changes = self.trace.path.changes.get(&register)?;
        let passed = &changes[..changes.partition_point(|change| change.events <= events_by(self.time))];
        passed.last().copied().filter(|change| change.events >= since)
    }

    fn in_memory(&self, place: Place, number: u32) -> Option<Content> {
        let (scalar, _) = self.program().scalar_at(place.ty, number)?;
        let (address, size) = self.address(place)?.of_scalar(self.program(), place.ty, number)?;
        let (accesses, mut bits, mut cells) = (self.memories.accesses(self.trace), 0, Vec::new());
        for (index, byte) in (0..size).zip(address.offset..) {
            let own = match (accesses.origin(address.memory, byte, self.trace, self.time), address.memory) {
                (Origin::Access(access), _) => {
                    cells.extend(Some((access.who, access.cell)).filter(|cell| !cells.contains(cell)));
                    (access.bits? >> (8 * (byte - access.offset))) as u8
                }
                (Origin::Contested, _) => return None,
                (Origin::Start, Memory::Shared { .. }) if self.starts_as_zeros(place) => 0,
                (Origin::Start, Memory::Shared { .. }) => return Some(Content::Unset),
                // The first bytes come from another run, whose buffers had other addresses.
                (Origin::Start, Memory::Resource(_)) if scalar == Scalar::Pointer => return None,
                (Origin::Start, Memory::Resource(resource)) => {
                    *self.memories.first_bytes(self.trace.who, resource)?.get(byte as usize)?
                }
            };
            bits |= u64::from(own) << (8 * index);
        }
        // A double takes one stride of memory with no layout, like any other scalar.
        let whole = match accesses.origin(address.memory, address.offset, self.trace, self.time) {
            Origin::Access(access) if address.is_plain => access.bits?,
            _ => bits,
        };
        Some(Content::Bits(whole, cells))
    }

    fn starts_as_zeros(&self, place: Place) -> bool {
        let Holder::Memory { variable, .. } = place.holder else { return false };
        matches!(self.program().variable(variable).space, Space::Shared { starts_as_zeros: true, .. })
    }

    /// The events over its whole path after which a place has another value, in any call of its function.
    pub fn changes_of(&self, mut place: Place) -> Vec<EventId> {
        if let Holder::Registers { since, .. } | Holder::NamedValue { since, .. } = &mut place.holder {
            *since = 0;
        }
        let bits_at = |time: Time| {
            Vec::from_iter(
                self.scalars(place).map(|number| Self { time, ..*self }.content(place, number).bits()),
            )
        };
        let is_compared = (1..=MOST_SCALARS_COMPARED).contains(&(self.scalars(place).len() as u32));
        let mut events = self.writes_to(place, is_compared);
        events.retain(|&event| !is_compared || bits_at(after(event) - 1) != bits_at(after(event)));
        events
    }

    /// At a barrier, the writes of others come to be known.
    fn writes_to(&self, place: Place, with_barriers: bool) -> Vec<EventId> {
        let path = &self.trace.path;
        match place.holder {
            Holder::Registers { first, .. } => {
                let registers = self.scalars(place).map(|number| first + place.first_scalar as u32 + number);
                let changes = registers.filter_map(|register| path.changes.get(&register)).flatten();
                let mut events = Vec::from_iter(changes.filter_map(|change| change.events.checked_sub(1)));
                events.sort_unstable();
                events.dedup();
                events.retain(|&event| (event as usize) < path.events.len());
                events
            }
            Holder::NamedValue { site, .. } => {
                self.trace.named_values.get(&site).cloned().unwrap_or_default()
            }
            Holder::Memory { .. } => {
                let Some(own) = self.address(place) else { return Vec::new() };
                let last = self
                    .scalars(place)
                    .last()
                    .filter(|_| with_barriers)
                    .and_then(|last| own.of_scalar(self.program(), place.ty, last));
                let end =
                    last.map_or(own.offset + own.room, |(address, size)| address.offset + u64::from(size));
                let may_change_it = |&event: &EventId| match path.site(event).role {
                    Role::Barrier { .. } => with_barriers,
                    Role::Assignment | Role::AtomicWrite { .. } => {
                        memory::address_of(self.header, self.trace.who, path, event).is_some_and(|start| {
                            start.memory == own.memory
                                && start.offset < end
                                && (with_barriers || start.offset >= own.offset)
                        })
                    }
                    _ => false,
                };
                (0..path.events.len() as EventId).filter(may_change_it).collect()
            }
        }
    }
}
