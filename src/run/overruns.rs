//! Refuses the results of a run that wrote past a size which nobody chose, if anybody would miss that data.
//!
//! A shader [measures](crate::passes::pipeline::measure_overruns) its accesses through descriptors. Behind a
//! reference it has no length to go by, so there the buffer is given spare room. In one that is dumped, that
//! must stay zero.

use std::collections::BTreeMap;
use std::ops::Range;

use bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::api_names::LENGTHS;
use crate::buffer::control_block;
use crate::data::{Memory, Store};
use crate::diagnostic::error;
use crate::gpu::LogBuffer;
use crate::passes::Measured;
use crate::spirv::Id;
use crate::{Error, Result};

/// For all the buffers behind references together.
const SPARE_BYTES: u64 = 16 << 20;

/// One shader's variable for a resource whose size nobody chose, or for the elements of an array that are alike.
pub struct Watched {
    pub module: usize,
    pub variable: Id,
    /// The memory of each descriptor, by its index.
    pub elements: BTreeMap<u32, usize>,
    /// The first of those, which stands for all.
    pub memory: usize,
    /// The first of the memories that it is swapped with.
    pub group: usize,
    /// The offset and stride of its runtime array; none for an image.
    pub array: Option<(u64, u64)>,
    /// Along each axis.
    pub size: Vec<u32>,
    /// A device may cut a default length down to its limit, but not below this.
    pub surely_kept: u32,
}

/// One past the furthest index that was used along each axis, or 0 if all were surely inside.
pub struct Extents {
    stored: [u32; 3],
    loaded: [u32; 3],
    /// One that a store has gone past.
    descriptor: Option<u32>,
}

/// A store past the end of a memory that only a capture keeps, or is compared with.
pub struct CutOff {
    pub memory: usize,
    pub loss: Error,
}

#[derive(Default)]
pub struct Overruns {
    /// By their slots in the control block.
    watched: Vec<Watched>,
    /// The groups that are dumped or sampled to their ends.
    dumped: FxHashSet<usize>,
    /// Those that a capture is to keep, or is compared with.
    kept: FxHashSet<usize>,
    /// The memories behind references, each with its group.
    referenced: FxHashMap<usize, usize>,
}

impl Watched {
    /// If the memory has so many bytes.
    pub fn size_of(memory: &Memory, array: Option<(u64, u64)>, bytes: u64) -> Vec<u32> {
        match (array, memory.image()) {
            (Some((offset, stride)), _) => vec![(bytes.saturating_sub(offset) / stride) as u32],
            (None, shape) => shape.map(|shape| shape.extent[..shape.rank()].to_vec()).unwrap_or_default(),
        }
    }

    fn descriptors(&self) -> Vec<Range<u32>> {
        let indices = Vec::from_iter(self.elements.keys().copied());
        indices.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len() as u32).collect()
    }
}

impl Overruns {
    pub fn new(
        watched: Vec<Watched>,
        dumped: FxHashSet<usize>,
        kept: FxHashSet<usize>,
        referenced: FxHashMap<usize, usize>,
    ) -> Self {
        Self { watched, dumped, kept, referenced }
    }

    pub fn measured_in(&self, module: usize) -> Vec<Measured> {
        let measure = |(slot, one): (u32, &Watched)| {
            let size = one.size.iter().map(|&length| length.min(one.surely_kept));
            Measured { variable: one.variable, slot, size: size.collect(), descriptors: one.descriptors() }
        };
        (0..).zip(&self.watched).filter(|(_, one)| one.module == module).map(measure).collect()
    }

    pub fn spare_bytes(&self, memory: usize) -> u64 {
        if self.referenced.contains_key(&memory) {
            (SPARE_BYTES / self.referenced.len() as u64) & !15
        } else {
            0
        }
    }

    pub fn extents(&self, log: &LogBuffer) -> Vec<Extents> {
        let read = |slot: u32, of_stores: bool| {
            [0, 1, 2].map(|axis| log.report(control_block::extent(slot, of_stores, axis)))
        };
        (0..self.watched.len() as u32)
            .map(|slot| Extents {
                stored: read(slot, true),
                loaded: read(slot, false),
                descriptor: log.report(control_block::overrun_descriptor(slot)).checked_sub(1),
            })
            .collect()
    }

    /// `blobs` has the size that each memory had on the device. `results` lose their spare room.
    /// A loss that only a capture would miss is returned, and fails nothing.
    pub fn check(
        &self,
        store: &Store,
        blobs: &[(usize, u64)],
        extents: &[Extents],
        results: &mut [Option<Bytes>],
    ) -> Result<Option<CutOff>> {
        let mut missed_by_a_capture = None;
        let size_of = |one: &Watched| {
            let bytes = blobs.iter().find(|(memory, _)| *memory == one.memory).map_or(0, |&(_, bytes)| bytes);
            Watched::size_of(&store.memories[one.memory], one.array, bytes)
        };
        let is_past =
            |one: &Watched, extent: [u32; 3]| size_of(one).iter().zip(extent).any(|(&size, end)| end > size);
        let all = || self.watched.iter().zip(extents);
        for (one, &Extents { stored, descriptor, .. }) in all().filter(|(one, own)| is_past(one, own.stored))
        {
            let is_read_there =
                all().any(|(other, own)| other.group == one.group && is_past(other, own.loaded));
            let needed =
                Vec::from_iter(size_of(one).into_iter().zip(stored).map(|(size, end)| size.max(end)));
            let bytes = one.array.map(|(offset, stride)| offset + u64::from(stored[0]) * stride);
            let memory = descriptor.and_then(|index| one.elements.get(&index).copied()).unwrap_or(one.memory);
            let loss = refusal(store, memory, &needed, bytes);
            if is_read_there || self.dumped.contains(&one.group) {
                return Err(loss);
            } else if self.kept.contains(&one.group) {
                missed_by_a_capture.get_or_insert(CutOff { memory, loss });
            }
        }
        for (&memory, group) in &self.referenced {
            let (held, Some(bytes)) = (&store.memories[memory], &mut results[memory]) else { continue };
            let spare = bytes.split_off((held.size as usize).min(bytes.len()));
            let last_written = || spare.iter().rposition(|&byte| byte != 0);
            let is_wanted = self.dumped.contains(group) || self.kept.contains(group);
            let Some(last) = is_wanted.then(last_written).flatten() else { continue };
            let loss = refusal(store, memory, &[], Some(held.size + last as u64 + 1));
            if self.dumped.contains(group) {
                return Err(loss);
            }
            missed_by_a_capture.get_or_insert(CutOff { memory, loss });
        }
        Ok(missed_by_a_capture)
    }
}

/// An image needs a `size`, and an array so many `bytes`, which its first user may count in other elements.
fn refusal(store: &Store, memory: usize, size: &[u32], bytes: Option<u64>) -> Error {
    let held = &store.memories[memory];
    let name = store.describe_open_array(memory).unwrap_or_else(|| held.name.clone());
    let needed = match held.open_array().zip(bytes) {
        Some(((offset, stride), bytes)) => bytes.saturating_sub(offset).div_ceil(stride).to_string(),
        None => Vec::from_iter(size.iter().map(u32::to_string)).join("x"),
    };
    error!(
        Usage,
        "nobody chose the size of `{name}`, and the shader wrote past its default, where data is lost"
    )
    .help(format!(
        "give {LENGTHS} {name}={needed}; if that is more than was meant, an index is out of bounds"
    ))
}
