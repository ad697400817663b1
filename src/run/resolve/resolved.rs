//! A run as data, made with no device: named resources, the passes that use them, and their steps.

use std::ops::Range;
use std::time::Duration;

use bytes::Bytes;

use super::{Bound, Readbacks, Variants, Varied};
use crate::api_names::{BUFFER_SIZE, MAX_BUFFER_SIZE};
use crate::buffer::layout;
use crate::buffer::salvage::Writers;
use crate::data::Store;
use crate::diagnostic::ensure;
use crate::format::Registry;
use crate::ir::Stage;
use crate::run::compare::Tolerance;
use crate::run::launch::{Launch, volume};
use crate::run::module::Module;
use crate::run::overruns::Overruns;
use crate::run::{Contents, Interrupt, Order, RunOptions};
use crate::{Diagnostic, Result, limits};

const DEFAULT_MAX_CAPACITY: u64 = 1 << 30;

pub struct Resolved {
    /// Every resource, with what it holds before the first step.
    pub store: Store,
    /// Never empty. All write to one log, and each sees what the earlier ones wrote.
    pub passes: Vec<ReadyPass>,
    pub steps: u32,
    pub step_filter: Option<Range<u32>>,
    /// For each step of the swaps' period: the memory that stands in each one's place.
    pub arrangements: Vec<Vec<usize>>,
    pub varied: Vec<Varied>,
    pub formats: Registry,
    /// About the shaders and their inputs.
    pub warnings: Vec<Diagnostic>,
    pub readbacks: Readbacks,
    pub overruns: Overruns,
    pub log: LogRoom,
    pub timeout: Option<Duration>,
    pub compile_timeout: Option<Duration>,
    pub interrupt: Interrupt,
    pub order: Order,
    pub tolerance: Tolerance,
}

pub struct ReadyPass {
    /// One, or a draw's vertex and then its fragment shader.
    pub modules: Vec<Module>,
    pub launch: Launch,
    pub bound: Bound,
    pub variants: Variants,
}

/// How large the log may be, and where.
pub struct LogRoom {
    pub first_capacity: Option<u64>,
    pub max_capacity: u64,
    pub repeat_in_device_memory: Option<bool>,
}

/// A step and a pass, each stated only if the run has several.
#[derive(Clone, Copy, Default)]
pub struct StepAndPass {
    pub step: Option<u32>,
    pub pass: Option<u32>,
}

impl Resolved {
    /// What a name in `read_back` holds, given what came back for each memory. With no results,
    /// that is what it holds before the run.
    pub fn contents<'a>(&'a self, name: &str, results: &'a [Option<Bytes>]) -> Option<Contents<'a>> {
        let (_, place) = self.readbacks.places.iter().find(|(read, _)| read == name)?;
        Some(Contents { store: &self.store, results, place: place.clone() })
    }

    #[cfg(feature = "cli")]
    pub fn may_abort(&self) -> bool {
        self.modules().any(|module| module.may_abort)
    }

    /// How often a pass runs, over all steps.
    pub fn dispatches(&self) -> u64 {
        u64::from(self.steps) * self.passes.len() as u64
    }

    pub fn dispatch(&self, step: u32, pass: u32) -> StepAndPass {
        StepAndPass { step: (self.steps > 1).then_some(step), pass: (self.passes.len() > 1).then_some(pass) }
    }

    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        self.passes.iter().flat_map(|pass| &pass.modules)
    }

    pub fn writers(&self) -> Writers<'_> {
        Writers {
            formats: &self.formats,
            message_ids: self.modules().flat_map(|module| &module.message_ids).copied().collect(),
            invocations: self.modules().map(|module| volume(module.grid)).max().unwrap_or(0),
        }
    }

    /// Over all passes and steps.
    pub fn invocations(&self) -> u64 {
        let in_a_step = self.modules().map(|module| volume(module.grid)).fold(0, u64::saturating_add);
        in_a_step.saturating_mul(self.steps.into())
    }

    /// The words of the control block's filters. None if there is no filter.
    pub fn filter_words(&self) -> Option<Vec<u32>> {
        let axes_of = |of_vertices: bool| {
            let module = self.modules().find(|module| (module.stage == Stage::Vertex) == of_vertices);
            module.map(|module| module.filter.0.clone()).unwrap_or_default()
        };
        let ranges =
            Vec::from_iter([self.step_filter.clone()].into_iter().chain(axes_of(false)).chain(axes_of(true)));
        let words = |range: Option<Range<u32>>| {
            range.map_or([0, u32::MAX], |range| [range.start, range.len() as u32])
        };
        ranges.iter().any(Option::is_some).then(|| ranges.into_iter().flat_map(words).collect())
    }

    /// What one step takes of a log if every invocation reaches each of its calls once.
    pub fn bytes_of_a_step(&self) -> u64 {
        let size = |id: &u32| self.formats.holder_of(*id).map_or(0, |format| u64::from(format.record_size()));
        let bytes =
            |module: &Module| module.printers.saturating_mul(module.message_ids.iter().map(size).sum());
        self.modules().map(bytes).fold(0, u64::saturating_add)
    }

    /// The most that one draw has.
    pub fn vertices(&self) -> u64 {
        let vertex_shaders = self.modules().filter(|module| module.stage == Stage::Vertex);
        vertex_shaders.map(|module| volume(module.grid)).max().unwrap_or(0)
    }
}

impl LogRoom {
    pub fn new(options: &RunOptions) -> Result<Self> {
        for size in options.buffer_size.into_iter().chain(options.max_buffer_size) {
            ensure!(size <= limits::LOG_BYTES, Limit, "a log of {size} bytes is past the limit of 2 GiB");
            layout::check_size(size)?;
        }
        let first = options.buffer_size.unwrap_or(0);
        let max = options.max_buffer_size.unwrap_or(DEFAULT_MAX_CAPACITY.max(first));
        ensure!(first <= max, Usage, "{BUFFER_SIZE} {first} is past {MAX_BUFFER_SIZE} {max}");
        Ok(Self {
            first_capacity: options.buffer_size,
            max_capacity: max,
            repeat_in_device_memory: options.repeat_in_device_memory,
        })
    }
}
