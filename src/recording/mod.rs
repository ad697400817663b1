//! What the [recorder](crate::passes::record) has left of a run, and the questions that it answers.
//!
//! | To | Use |
//! |---|---|
//! | Rebuild an invocation's events | [`path::Path`] |
//! | Find who wrote what another has read | [`history`], through an [`Inquiry`] |
//! | Trace a value back | [`causes`], and [`tree`] for as much as is shown |
//! | Go to any moment of a path, and see its variables | [`stepping`] |
//! | Find where two runs part | [`difference`], over the sites that [`align`] pairs |
//!
//! A recording has the paths of only some workgroups. An inquiry notes those that it lacked, so that the run can be
//! recorded again with them. Each answer comes from one run alone.

pub mod align;
pub mod causes;
pub mod choice;
pub mod difference;
pub mod exercise;
pub mod file;
pub mod fragments;
mod history;
mod inquiry;
mod lanes;
mod notes;
mod order;
pub mod path;
mod replay;
mod sampling;
pub mod shown;
pub mod stepping;
pub mod tree;
mod validate;
pub mod variables;

use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::passes::record::Workgroups;
use crate::passes::record::program::Program;
use crate::vulkan::state::{DrawState, SamplerState};
use choice::Choice;
pub use inquiry::{Inquiry, Scalars};

/// Before each record's own words: its shader and its kind in 12 and 20 bits, its step, and its invocation's number.
pub const HEAD_WORDS: usize = 3;
pub const KIND_BITS: u32 = 20;

#[derive(Default)]
pub struct Recording {
    pub header: Header,
    pub chosen: Choice,
    /// Each invocation's records are in their order.
    pub words: Vec<u32>,
    /// These three are by resource. A run that did not end has no results.
    pub results: Vec<Option<Bytes>>,
    /// Empty unless they differ from `results`.
    pub plain_results: Vec<Option<Bytes>>,
    /// As floats, for a depth target that the run does not clear.
    pub first_depths: Vec<Option<Bytes>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Header {
    pub device: String,
    pub ending: Ending,
    /// Its place, its invocation and its message.
    pub abort: Option<String>,
    /// Whether the log was too small for all the records.
    pub is_cut_short: bool,
    pub steps: u32,
    pub passes: Vec<Pass>,
    /// In the order that they run in a step. A plain run has none.
    pub shaders: Vec<Shader>,
    pub resources: Vec<Resource>,
    /// For each step of the swaps' period: the resource that stands in each one's place.
    pub arrangements: Vec<Vec<usize>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    #[default]
    Finished,
    Aborted,
    /// It hung, crashed or lost its device.
    Stopped,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pass {
    Dispatch { groups: [u32; 3] },
    Draw(Box<Draw>),
}

/// It names resources by their number.
#[derive(Serialize, Deserialize)]
pub struct Draw {
    pub state: DrawState,
    /// By location.
    pub targets: Vec<Option<usize>>,
    pub depth: Option<usize>,
    pub clears: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Compute,
    Vertex,
    Fragment,
}

#[derive(Serialize, Deserialize)]
pub struct Shader {
    pub pass: u32,
    pub stage: Stage,
    pub workgroups: Workgroups,
    pub program: Arc<Program>,
    /// By variable.
    pub descriptors: Vec<Vec<Descriptor>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Descriptor {
    pub resource: Option<usize>,
    pub sampler: Option<SamplerState>,
}

#[derive(Serialize, Deserialize)]
pub struct Resource {
    pub name: String,
    /// Each pass and slot that has it, by which it is known in a version that gives it another name.
    pub slots: Vec<String>,
    /// The resource whose bytes it has, which may be itself, and where they start there.
    pub base: usize,
    pub offset: u64,
    pub size: u64,
    pub image: Option<Image>,
    /// Its first scalars, by which two layouts are compared: each one's offset, name and type.
    pub layout: Vec<(u64, String, String)>,
    /// Where a buffer reference finds it.
    pub address: Option<u64>,
    /// Of its first contents. None where those have addresses.
    pub digest: Option<u64>,
}

/// Also of a texel buffer.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Image {
    /// The axes past `dimensions` count layers.
    pub extent: [u32; 3],
    pub dimensions: u32,
    pub channels: u32,
    pub levels: u32,
}

/// One invocation of one shader in one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Who {
    pub step: u32,
    pub shader: u32,
    /// x, then y, then z.
    pub number: u32,
    /// Tells apart the fragments of one pixel.
    pub ticket: u32,
}

impl Who {
    /// Those that are less have ended before it starts.
    pub fn dispatch(self) -> (u32, u32) {
        (self.step, self.shader)
    }
}

impl Shader {
    fn grid(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.workgroups.size[axis].saturating_mul(self.workgroups.counts[axis]).max(1))
    }

    pub fn invocations(&self) -> u64 {
        self.grid().into_iter().fold(1, |all, own| all.saturating_mul(own.into()))
    }

    pub fn id_of(&self, number: u32) -> [u32; 3] {
        let [width, height, _] = self.grid();
        // A division is slow, and most grids are one row.
        if number < width {
            [number, 0, 0]
        } else {
            [number % width, number / width % height, number / width / height]
        }
    }

    /// None outside its grid.
    pub fn number_of(&self, id: [u32; 3]) -> Option<u32> {
        let along = |so_far: u32, (own, length): (u32, u32)| {
            so_far.checked_mul(length)?.checked_add(own).filter(|_| own < length)
        };
        id.into_iter().zip(self.grid()).rev().try_fold(0, along)
    }

    pub fn workgroup_of(&self, number: u32) -> u32 {
        let (id, Workgroups { size, counts, .. }) = (self.id_of(number), self.workgroups);
        (0..3)
            .rev()
            .fold(0u32, |so_far, axis| so_far.wrapping_mul(counts[axis]).wrapping_add(id[axis] / size[axis]))
    }

    /// The invocations that share a workgroup with one.
    pub fn neighbours(&self, number: u32) -> impl Iterator<Item = u32> {
        let (id, size) = (self.id_of(number), self.workgroups.size);
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            (0..size[axis]).map(move |own| (id[axis] - id[axis] % size[axis]).saturating_add(own))
        });
        let rows = zs.flat_map(move |z| ys.clone().map(move |y| (y, z)));
        rows.flat_map(move |(y, z)| xs.clone().map(move |x| [x, y, z])).filter_map(|id| self.number_of(id))
    }
}

impl Header {
    pub fn shader(&self, who: Who) -> &Shader {
        &self.shaders[who.shader as usize]
    }

    pub fn draw(&self, shader: &Shader) -> Option<&Draw> {
        if let Pass::Draw(draw) = &self.passes[shader.pass as usize] { Some(draw) } else { None }
    }

    /// The resource that stands in another's place in a step. The step after the last has them as the results do.
    pub fn in_step(&self, step: u32, resource: usize) -> usize {
        self.arrangements[step as usize % self.arrangements.len()][resource]
    }

    pub fn id_of(&self, who: Who) -> [u32; 3] {
        self.shader(who).id_of(who.number)
    }

    /// Each only if the run has several.
    pub fn step_and_pass(&self, who: Who) -> (Option<u32>, Option<u32>) {
        ((self.steps > 1).then_some(who.step), (self.passes.len() > 1).then_some(self.shader(who).pass))
    }

    /// Only in a draw that has both.
    pub fn stage_of(&self, who: Who) -> Option<Stage> {
        let own = self.shader(who);
        self.shaders
            .iter()
            .any(|other| other.pass == own.pass && other.stage == Stage::Vertex)
            .then_some(own.stage)
    }

    /// The buffer that an address lies in, and the offset there.
    pub fn at_address(&self, address: u64) -> Option<(usize, u64)> {
        let offset_in =
            |own: &Resource| address.checked_sub(own.address?).filter(|&offset| offset < own.size);
        self.resources.iter().enumerate().find_map(|(index, own)| Some((index, offset_in(own)?)))
    }
}

impl Recording {
    /// Those that a run with no recorder gave.
    pub fn plain_results(&self) -> &[Option<Bytes>] {
        if self.plain_results.is_empty() { &self.results } else { &self.plain_results }
    }

    /// Each record's offset in `words`, and its invocation.
    pub fn records(&self) -> impl Iterator<Item = (u32, Who)> {
        let mut at = 0;
        std::iter::from_fn(move || {
            let (own, record) = (at, self.record(at)?);
            at += self.length_of(record) as u32;
            Some((own, record.who))
        })
    }

    /// In words, with its head and any ticket.
    fn length_of(&self, record: RecordView) -> usize {
        HEAD_WORDS + usize::from(self.header.shader(record.who).program.has_tickets) + record.words.len()
    }

    /// None past the last whole one.
    #[inline]
    pub fn record(&self, at: u32) -> Option<RecordView<'_>> {
        let (&[head, step, number], rest) = self.words.get(at as usize..)?.split_first_chunk()?;
        let (shader, kind) = (head >> KIND_BITS, head % (1 << KIND_BITS));
        let program = &self.header.shaders.get(shader as usize)?.program;
        let (ticket, rest) = if program.has_tickets { rest.split_first()? } else { (&0, rest) };
        let words = rest.get(..program.records.get(kind as usize)?.words as usize)?;
        Some(RecordView { who: Who { step, shader, number, ticket: *ticket }, kind, words })
    }
}

#[derive(Clone, Copy)]
pub struct RecordView<'a> {
    pub who: Who,
    /// Its place among its program's records.
    pub kind: u32,
    pub words: &'a [u32],
}
