//! What a run may be told.

use std::ops::Range;
use std::time::Duration;

use super::{Allow, Checks, Data, Interrupt};
use crate::format::Number;
use crate::passes::sanitize::pass::ReadSource;
use crate::{Filter, PassDebug};

/// The order of an outcome's messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// By step, pass and stage, and then by global id (z, then y, then x), vertex or pixel. Each
    /// invocation's are in program order.
    #[default]
    Invocation,
    /// As they stand in the log.
    Arrival,
}

/// The values that a scalar takes, one in each step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Series {
    /// These, in order.
    List(Vec<Number>),
    /// Each whole number from the start on, up to the end, which is left out.
    Range(Range<i64>),
}

impl Series {
    /// `step` is one that it has.
    pub(crate) fn value(&self, step: u32) -> Number {
        match self {
            Self::List(numbers) => numbers[step as usize],
            Self::Range(range) => Number::Int(range.start + i64::from(step)),
        }
    }

    pub(crate) fn length(&self) -> u64 {
        match self {
            Self::List(numbers) => numbers.len() as u64,
            Self::Range(range) if range.is_empty() => 0,
            Self::Range(range) => range.end.abs_diff(range.start),
        }
    }
}

/// Options of a [`Job`](super::Job) or a [`Plan`](super::Plan). Names are as the command line takes them; see `docs/inputs.md`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// The entry point, where the module has several that can run.
    pub entry: Option<String>,
    /// Workgroups of a compute shader; one by default.
    pub groups: Option<[u32; 3]>,
    /// The target of a fragment shader; 16x16 by default.
    pub size: Option<[u32; 2]>,
    /// How many vertices a vertex shader gets. By default as many as its attributes were given, else 3.
    pub vertices: Option<u32>,
    /// Three vertices for each triangle. By default the vertices are taken in order.
    pub indices: Option<Data>,
    /// The invocations in a subgroup. By default a capture's, or else the device chooses. A size that it cannot
    /// really give is refused.
    ///
    /// lavapipe takes its size as it is loaded, so it has another only if the process started with
    /// `LP_NATIVE_VECTOR_WIDTH` at 32 times that. Each such width needs its own `MESA_SHADER_CACHE_DIR`.
    pub subgroup_size: Option<u32>,
    /// How often all the passes run. By default once, or once for each value in `each`.
    pub steps: Option<u32>,
    /// Pairs of resources that change places after every step.
    pub swaps: Vec<(String, String)>,
    /// Scalars that take another value in each step.
    pub each: Vec<(String, Series)>,
    /// The invocations or pixels that print. If only this is given, no vertex does.
    pub filter: Filter,
    /// The vertices that print. If only this is given, nothing else does.
    pub vertex_filter: Option<Range<u32>>,
    /// The instances whose vertices print. It silences other stages as `vertex_filter` does.
    pub instance_filter: Option<Range<u32>>,
    /// The steps that print, counted from 0.
    pub step_filter: Option<Range<u32>>,
    /// Variables whose stores are printed.
    pub trace: Vec<String>,
    /// What the shader checks in itself; see [`Outcome::findings`](super::Outcome::findings).
    pub sanitize: Checks,
    /// Whether a bad value is a finding where it is born, used or not.
    pub strict: bool,
    /// The findings to let pass, beside those that comments allow. Comments are read from the source that a module
    /// holds, or else from the files that it names.
    pub allow: Vec<Allow>,
    pub(crate) read_source: Option<ReadSource>,
    /// The order of messages.
    pub order: Order,
    /// Whether messages say which invocation printed them. Turning it off saves 4 bytes a record,
    /// but only in arrival order.
    pub tag_invocations: bool,
    /// The first log's capacity, header included. By default it is chosen for the device.
    pub buffer_size: Option<u64>,
    /// The largest log's capacity; 1 GiB by default.
    pub max_buffer_size: Option<u64>,
    /// Whether a repeat keeps its log in device memory. By default it does on discrete GPUs.
    pub repeat_in_device_memory: Option<bool>,
    /// Whether a compute shader reserves log space with one atomic a subgroup, not one an invocation.
    /// By default it does on lavapipe, where that has been measured to be faster.
    pub reserve_by_subgroup: Option<bool>,
    /// How long one pass may take in one step; 30 seconds by default.
    pub timeout: Option<Duration>,
    /// How long lavapipe may take to compile a pass, which it does at the first submission; 120 seconds
    /// by default. `timeout` starts after it.
    pub compile_timeout: Option<Duration>,
    /// Ends the wait for a dispatch from another thread.
    pub interrupt: Interrupt,
    /// Use hashes as format ids.
    pub hash_formats: bool,
    /// Pass debugging.
    pub debug: PassDebug,
    /// Values for buffers, members, constants and images, applied in order.
    pub set: Vec<(String, Data)>,
    /// Lengths of runtime arrays, and sizes of images from the width on.
    pub lengths: Vec<(String, Vec<u64>)>,
    /// Sampler settings, each as `[NAME=]WORD[,WORD]`, of `nearest`, `linear`, `mipmap`, `clamp`, `repeat`,
    /// `mirror` and `border`.
    pub samplers: Vec<String>,
    /// What [`Outcome::contents`](super::Outcome::contents) will be asked for.
    pub read_back: Vec<String>,
    /// What [`Outcome::differences`](super::Outcome::differences) compares with.
    pub expect: Vec<(String, Data)>,
    /// For a plan from a capture: whether the results that it holds are expected too.
    pub expect_captured: bool,
    /// Whether all that the shaders may write is read back, for [`Outcome::capture`](super::Outcome::capture).
    pub keep_results: bool,
    /// The absolute difference that still counts as equal.
    pub tolerance: f64,
    /// The part of an expected value's magnitude that is allowed on top of `tolerance`.
    pub relative_tolerance: f64,
    /// Whether loops keep their hints to unroll on a CPU driver, which may take minutes to compile them.
    pub keep_hints: bool,
    /// Whether a tool goes by names or lines, for which a capture may have a module with more.
    pub(crate) needs_names: bool,
    /// Whether the shaders count how often their lines run.
    pub(crate) counts_lines: bool,
    /// The variables whose last values are kept, and whether the invocations of findings are.
    pub(crate) plots: Vec<String>,
    pub(crate) plots_findings: bool,
    /// Whether a debugger will step through the run.
    pub(crate) is_debugged: bool,
    /// A name whose place is wanted, if it is that of a resource.
    pub(crate) sought: Option<String>,
    /// Of the device, so that a size past it is refused before its data is converted.
    pub(crate) capacity: Option<crate::data::Capacity>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            entry: None,
            groups: None,
            size: None,
            vertices: None,
            indices: None,
            subgroup_size: None,
            steps: None,
            swaps: Vec::new(),
            each: Vec::new(),
            filter: Filter::default(),
            vertex_filter: None,
            instance_filter: None,
            step_filter: None,
            trace: Vec::new(),
            sanitize: Checks::default(),
            strict: false,
            allow: Vec::new(),
            read_source: Some(crate::files::read_source),
            order: Order::default(),
            tag_invocations: true,
            buffer_size: None,
            max_buffer_size: None,
            repeat_in_device_memory: None,
            reserve_by_subgroup: None,
            timeout: Some(Duration::from_secs(30)),
            compile_timeout: Some(Duration::from_secs(120)),
            interrupt: Interrupt::default(),
            hash_formats: false,
            debug: PassDebug::default(),
            set: Vec::new(),
            lengths: Vec::new(),
            samplers: Vec::new(),
            read_back: Vec::new(),
            expect: Vec::new(),
            expect_captured: false,
            keep_results: false,
            tolerance: 0.0,
            relative_tolerance: 0.0,
            keep_hints: false,
            needs_names: false,
            counts_lines: false,
            plots: Vec::new(),
            plots_findings: false,
            is_debugged: false,
            sought: None,
            capacity: None,
        }
    }
}

impl RunOptions {
    /// By vertex and instance.
    pub(crate) fn filter_of_vertices(&self) -> Filter {
        Filter::new([self.vertex_filter.clone(), self.instance_filter.clone(), None])
    }
}
