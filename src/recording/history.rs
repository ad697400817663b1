//! The listed writes of a run, by the memory that they went to.

use rayon::slice::ParallelSliceMut;
use rustc_hash::FxHashMap;

use super::path::Clock;
use super::{Header, Recording, Who};
use crate::passes::record::program::{
    Contents, FIELD_COUNT, Field, ListedWrite, PLAIN_STRIDE, Program, Role, Shape, Site, Space, TEXEL_STRIDE,
    TypeId, VariableId, words_of,
};

/// Of each axis of a texel's offset. A texel buffer, which has one axis, may use those of two.
const AXIS_BITS: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    Resource(usize),
    Shared { step: u32, shader: u32, workgroup: u32, number: u32 },
}

/// A byte, or the first of a texel's channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub memory: Memory,
    pub offset: u64,
    /// Whether each scalar takes [`PLAIN_STRIDE`] bytes.
    pub is_plain: bool,
    /// How many bytes are left before the end of its variable, its buffer or its texel.
    pub room: u64,
}

#[derive(Clone, Copy)]
pub struct Write<'a> {
    /// Its record's offset, which names it. One invocation's rise.
    pub at: u32,
    pub who: Who,
    pub program: &'a Program,
    pub listed: &'a ListedWrite,
    fields: [u32; FIELD_COUNT],
    values: &'a [u32],
}

/// One scalar of a write.
#[derive(Clone, Copy)]
pub struct Hit<'a> {
    pub write: Write<'a>,
    pub scalar: u32,
    /// A bit for each of the bytes that were asked for.
    pub bytes: u8,
}

#[derive(Default)]
struct Written {
    /// Each write's first byte and its record.
    starts: Vec<(u64, u32)>,
    longest: u64,
    is_sorted: bool,
}

pub struct History<'a> {
    recording: &'a Recording,
    by_memory: FxHashMap<Memory, Written>,
    /// The first write whose place the device could not tell.
    pub unplaced: Option<Write<'a>>,
}

/// None for coordinates that no image has.
pub fn texel_offset([x, y, z]: [u32; 3]) -> Option<u64> {
    let most_x = if (y, z) == (0, 0) { i32::MAX as u32 } else { 1 << AXIS_BITS };
    let number = (u64::from(z) << AXIS_BITS | u64::from(y)) << AXIS_BITS | u64::from(x);
    (x < most_x && y < 1 << AXIS_BITS && z < 1 << (AXIS_BITS - 4)).then(|| number * u64::from(TEXEL_STRIDE))
}

/// For an offset in an image that is no texel buffer.
pub fn texel_at(offset: u64) -> [u32; 3] {
    let number = offset / u64::from(TEXEL_STRIDE);
    [0, 1, 2].map(|axis| (number >> (axis * AXIS_BITS)) as u32 & ((1 << AXIS_BITS) - 1))
}

fn is_a_texel_of(extent: [u32; 3], offset: u64) -> bool {
    match extent {
        [width, 1, 1] => offset / u64::from(TEXEL_STRIDE) < width.into(),
        _ => texel_at(offset).into_iter().zip(extent).all(|(own, length)| own < length),
    }
}

/// The bytes up to the end of a type's last scalar, or a few more.
fn span(program: &Program, ty: TypeId) -> u64 {
    match &program.ty(ty).shape {
        Shape::Scalar(_) | Shape::Opaque => 8,
        Shape::Array { element, length, stride, .. } => {
            (u64::from(length.saturating_sub(1)) * u64::from(*stride)).saturating_add(span(program, *element))
        }
        Shape::Struct(members) => members
            .iter()
            .map(|one| span(program, one.ty).saturating_add(one.offset.into()))
            .max()
            .unwrap_or(0),
    }
}

impl Address {
    /// In the resource that has a number in the run's first step. None past its end.
    pub fn in_resource(header: &Header, step: u32, resource: usize, offset: u64) -> Option<Self> {
        Self::in_physical(header, header.in_step(step, resource), offset)
    }

    fn in_physical(header: &Header, resource: usize, offset: u64) -> Option<Self> {
        let own = &header.resources[resource];
        let room = match own.image {
            Some(image) if is_a_texel_of(image.extent, offset) => (u64::from(image.channels)
                * u64::from(PLAIN_STRIDE))
            .checked_sub(offset % u64::from(TEXEL_STRIDE))?,
            Some(_) => return None,
            None => own.size.checked_sub(offset)?,
        };
        let address = Self {
            memory: Memory::Resource(own.base),
            offset: own.offset.saturating_add(offset),
            is_plain: own.image.is_some(),
            room,
        };
        (room > 0).then_some(address)
    }

    /// Where an invocation's pointer leads. None outside all memory that a shader may write.
    pub fn of(header: &Header, who: Who, variable: VariableId, descriptor: u32, offset: u64) -> Option<Self> {
        let shader = header.shader(who);
        let own = shader.program.variables.get(variable as usize)?;
        let resource = match own.space {
            Space::Shared { number, .. } => {
                let memory = Memory::Shared {
                    step: who.step,
                    shader: who.shader,
                    workgroup: shader.workgroup_of(who.number),
                    number,
                };
                let is_plain = number != u32::MAX;
                let size = if is_plain {
                    u64::from(shader.program.ty(own.ty).scalars) * u64::from(PLAIN_STRIDE)
                } else {
                    u32::MAX.into()
                };
                return Some(Self {
                    memory,
                    offset,
                    is_plain,
                    room: size.checked_sub(offset).filter(|&room| room > 0)?,
                });
            }
            Space::Addressed => {
                return header
                    .at_address(offset)
                    .and_then(|(resource, offset)| Self::in_physical(header, resource, offset));
            }
            Space::Buffer | Space::Image => {
                shader.descriptors.get(variable as usize)?.get(descriptor as usize)?.resource?
            }
            Space::Attachment(Some(location)) => (*header.draw(shader)?.targets.get(location as usize)?)?,
            Space::Attachment(None) => header.draw(shader)?.depth?,
            Space::Private(_) | Space::Input | Space::Constant | Space::Parameter => return None,
        };
        Self::in_resource(header, who.step, resource, offset)
    }

    /// Of the scalar with this number in a value that starts here, and its size. None past the room.
    pub fn of_scalar(self, program: &Program, ty: TypeId, number: u32) -> Option<(Self, u32)> {
        let (scalar, offset) = program.scalar_at(ty, number)?;
        let own = Self {
            offset: self.offset.checked_add(offset)?,
            room: self.room.checked_sub(offset).filter(|&room| room > 0)?,
            ..self
        };
        Some((own, if self.is_plain { PLAIN_STRIDE } else { scalar.size() }))
    }
}

impl<'a> Write<'a> {
    /// None for a record of another kind.
    #[inline]
    pub fn at(recording: &'a Recording, at: u32) -> Option<Self> {
        let record = recording.record(at)?;
        let program = &*recording.header.shader(record.who).program;
        let Contents::Write(listed) = &program.records[record.kind as usize].contents else { return None };
        let mut values = record.words;
        let fields =
            listed.fields.map(|known| known.or_else(|| values.split_off_first().copied()).unwrap_or(0));
        Some(Self { at, who: record.who, program, listed, fields, values })
    }

    pub fn field(&self, field: Field) -> u32 {
        self.fields[field as usize]
    }

    pub fn site(&self) -> &'a Site {
        self.program.site(self.listed.site)
    }

    pub fn clock(&self) -> Clock {
        Clock {
            barriers: self.field(Field::Barriers),
            subgroup_barriers: self.field(Field::SubgroupBarriers),
            last_write: Some(self.at),
        }
    }

    pub fn space(&self) -> Option<Space> {
        Some(self.program.variables.get(self.field(Field::Variable) as usize)?.space)
    }

    pub fn address(&self, header: &Header) -> Option<Address> {
        let [x, y, z] = [Field::X, Field::Y, Field::Z].map(|field| self.field(field));
        let offset = match self.space()? {
            Space::Image | Space::Attachment(_) => texel_offset([x, y, z])?,
            _ => u64::from(y) << u32::BITS | u64::from(x),
        };
        Address::of(header, self.who, self.field(Field::Variable), self.field(Field::Descriptor), offset)
    }

    /// The bits of a scalar of its value. An atomic's old value and then its operand follow as further ones.
    pub fn bits(&self, number: u32) -> Option<u64> {
        let (program, ty) = (self.program, self.listed.ty);
        let (count, mut words) = (program.ty(ty).scalars.max(1), self.values);
        let mut first = 0;
        if !self.listed.has_values {
            return None;
        }
        // A vector's scalars are packed, and each vector starts a word.
        loop {
            let (scalar, length) =
                (program.scalar_at(ty, first % count)?.0, vector_length(program, ty, first % count));
            let own = words.split_off(..words_of(scalar, length) as usize)?;
            if number < first + length {
                return Some(
                    scalar
                        .load_bits(&bytemuck::cast_slice(own)[((number - first) * scalar.size()) as usize..]),
                );
            }
            first += length;
        }
    }

    pub fn is_atomic(&self) -> bool {
        matches!(self.site().role, Role::AtomicWrite { .. })
    }
}

/// Of the vector that starts at a scalar, or 1.
fn vector_length(program: &Program, mut ty: TypeId, mut number: u32) -> u32 {
    loop {
        if let Shape::Array { is_vector: true, length, .. } = program.ty(ty).shape {
            return length.max(1);
        }
        let Some((part, _, before)) =
            program.part_holding(ty, number).and_then(|index| program.part(ty, index.into()))
        else {
            return 1;
        };
        (ty, number) = (part, number - before as u32);
    }
}

impl<'a> History<'a> {
    pub fn new(recording: &'a Recording) -> Self {
        Self { recording, by_memory: FxHashMap::default(), unplaced: None }
    }

    pub fn add(&mut self, write: Write<'a>) {
        if write.space().is_none() {
            self.unplaced.get_or_insert(write);
        }
        let Some(address) = write.address(&self.recording.header) else { return };
        let written = self.by_memory.entry(address.memory).or_default();
        written.starts.push((address.offset, write.at));
        written.longest = written.longest.max(span(write.program, write.listed.ty));
    }

    pub fn is_written(&self, memory: Memory) -> bool {
        self.by_memory.contains_key(&memory)
    }

    /// Every write to any of `size` bytes, over the whole run.
    pub fn hits(&mut self, address: Address, size: u32) -> Vec<Hit<'a>> {
        let Some(written) = self.by_memory.get_mut(&address.memory) else { return Vec::new() };
        if !std::mem::replace(&mut written.is_sorted, true) {
            written.starts.par_sort_unstable();
        }
        let (start, end) = (address.offset, address.offset.saturating_add(size.into()));
        let first = written.starts.partition_point(|own| own.0.saturating_add(written.longest) <= start);
        let near = written.starts[first..].iter().take_while(|own| own.0 < end);
        let mut hits: Vec<Hit> = Vec::new();
        for write in near.filter_map(|&(_, at)| Write::at(self.recording, at)) {
            let Some(whole) = write.address(&self.recording.header) else { continue };
            for scalar in 0..write.program.ty(write.listed.ty).scalars {
                let Some((own, length)) = whole.of_scalar(write.program, write.listed.ty, scalar) else {
                    continue;
                };
                let covered = own.offset.max(start)..own.offset.saturating_add(length.into()).min(end);
                let bytes = covered.fold(0, |bytes, byte| bytes | 1 << (byte - start));
                hits.extend((bytes != 0).then_some(Hit { write, scalar, bytes }));
            }
        }
        hits
    }
}
