//! A run with every name resolved and nothing lowered. It knows no device.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;

use super::stages::GivenMesh;
use super::{Bound, Readbacks, Variants, Varied};
use crate::api_names::{BUFFER_SIZE, MAX_BUFFER_SIZE};
use crate::buffer::layout;
use crate::data::{Place, Store};
use crate::diagnostic::ensure;
use crate::gpu::Constants;
use crate::ir::{Stage, ValidShader};
use crate::passes::KnownPipeline;
use crate::run::capture::manifest::{CapturedBinding, CapturedCommand, Code};
use crate::run::compare::Tolerance;
use crate::run::launch::{Launch, volume};
use crate::run::overruns::Overruns;
use crate::run::tools::Tools;
use crate::run::{Blending, Contents, Interrupt, RunOptions};
use crate::{Diagnostic, Error, Result, limits};

const DEFAULT_MAX_CAPACITY: u64 = 1 << 30;

pub struct Resolved {
    /// Every resource, with what it holds before the first step.
    pub store: Store,
    /// Never empty. All write to one log, and each sees what the earlier ones wrote.
    pub passes: Vec<ResolvedPass>,
    pub steps: u32,
    pub subgroup_size: Option<u32>,
    /// For each step of the swaps' period: the memory that stands in each one's place.
    pub arrangements: Vec<Vec<usize>>,
    pub swaps: Vec<[usize; 2]>,
    pub varied: Vec<Varied>,
    /// So many of those are the caller's. The rest are a Shadertoy shader's own.
    pub chosen_varied: usize,
    /// What the caller has given values.
    pub filled: Vec<Place>,
    pub overruns: Overruns,
    /// For the run of a program's command: what that was, and the memory of the table of its addresses.
    pub command: Option<CapturedCommand>,
    pub address_table: Option<usize>,
    /// About the inputs.
    pub warnings: Vec<Diagnostic>,

    pub tools: Tools,
    pub readbacks: Readbacks,
    pub tolerance: Tolerance,
    pub log: LogLimits,
    pub timeout: Option<Duration>,
    pub compile_timeout: Option<Duration>,
    pub interrupt: Interrupt,
}

pub struct ResolvedPass {
    /// One, or a draw's vertex and then its fragment shader.
    pub shaders: Vec<BoundShader>,
    pub launch: Launch,
    pub bound: Bound,
    pub variants: Variants,
    /// Whether a vertex shader's output has more components than the input that takes it.
    pub has_wider_outputs: bool,
    pub is_of_a_program: bool,
    pub first_group: [u32; 3],
    /// These three are as the caller gave them.
    pub bind: Vec<(String, String)>,
    pub blend: Option<Blending>,
    pub given_mesh: GivenMesh,
}

impl ResolvedPass {
    /// Those that its samplers and its draw need.
    pub fn features(&self) -> Vec<&'static str> {
        let samplers = self
            .bound
            .bindings
            .iter()
            .flat_map(|binding| &binding.elements)
            .filter_map(|one| one.sampler.as_ref());
        let mut features = Vec::from_iter(samplers.flat_map(|sampler| sampler.features()));
        if let Launch::Draw { draw, .. } = &self.launch {
            features.extend(draw.state.features().chain(draw.mesh.iter().flat_map(|mesh| mesh.features())));
        }
        features
    }

    pub fn has_fragments(&self) -> bool {
        self.shaders.iter().any(|shader| shader.stage == Stage::Fragment)
    }
}

/// A shader as its author wrote it, with all that its pipeline will give it.
pub struct BoundShader {
    pub shader: ValidShader,
    /// How a warning speaks of it.
    pub label: String,
    pub stage: Stage,
    /// Its invocations along each axis.
    pub grid: [u64; 3],
    pub first_ids: [u64; 3],
    /// Those that the user set.
    pub constants: Constants,
    /// Whether it stores to a resource, and whether its declarations allow that.
    pub writes: bool,
    pub may_write: bool,
    pub pipeline: KnownPipeline,

    /// The rest is for a capture. This is None for a module of which only the words are known.
    pub code: Option<Arc<Code>>,
    /// The `SpecId` and memory of each constant that was set. A default is not, since an edit may change it.
    pub set_constants: Vec<(u32, usize)>,
    /// Each with its memory.
    pub slots: Vec<(CapturedBinding, Option<usize>)>,
}

/// How large the log may be, and where.
pub struct LogLimits {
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
        Some(Contents::new(&self.store, results, place.clone()))
    }

    /// How often a pass runs, over all steps.
    pub fn dispatches(&self) -> u64 {
        u64::from(self.steps) * self.passes.len() as u64
    }

    pub fn step_and_pass(&self, step: u32, pass: u32) -> StepAndPass {
        StepAndPass { step: (self.steps > 1).then_some(step), pass: (self.passes.len() > 1).then_some(pass) }
    }

    pub fn in_pass(&self, pass: usize) -> impl Fn(Error) -> Error {
        in_pass(pass, self.passes.len())
    }

    pub fn shaders(&self) -> impl Iterator<Item = &BoundShader> {
        self.passes.iter().flat_map(|pass| &pass.shaders)
    }

    /// Over all passes and steps.
    pub fn invocations(&self) -> u64 {
        let in_a_step = self.shaders().map(|shader| volume(shader.grid)).fold(0, u64::saturating_add);
        in_a_step.saturating_mul(self.steps.into())
    }

    /// The most claims that the vertices of one draw make.
    pub fn claims(&self) -> u64 {
        self.passes.iter().filter_map(|pass| pass.launch.mesh()?.claims()).max().unwrap_or(0).into()
    }
}

impl LogLimits {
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

/// Names the pass in an error, if there are several.
pub(super) fn in_pass(pass: usize, pass_count: usize) -> impl Fn(Error) -> Error {
    move |error| if pass_count > 1 { error.within(format_args!("pass {pass}")) } else { error }
}
