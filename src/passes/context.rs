//! What passes are told, and what they give back beside the shader.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::channel::Channel;
use super::channel::tool_memory::{Tool, ToolMemory};
use super::coverage::{self, Counting};
use super::plot::{Plots, Plotted};
use super::record::Recorder;
use super::record::program::Program;
use super::sanitize::Unchecked;
use super::sanitize::pass::{Sanitize, Sanitized};
use super::{Filter, PassDebug, Placement};
use crate::Diagnostic;
use crate::format::{IdScheme, Origin, Registry, Tag};
use crate::ir::analysis::{ConstantValues, usage};
use crate::ir::{EntryPoint, Shader, Stage};
use crate::quirks::Quirks;
use crate::spirv::{Decoration, Id};

/// How a lowered shader finds its log. A size is always that of the whole buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BufferPlace {
    /// Address and size are specialization constants; see [`crate::Lowered::specialization`].
    #[default]
    SpecializationConstants,
    /// Address and size are compiled in.
    Constants {
        /// The buffer's device address, a multiple of 4.
        address: u64,
        /// Its size in bytes.
        size: u32,
    },
    /// A storage buffer, sized by its descriptor. It needs no buffer device address.
    Descriptor {
        /// The descriptor set.
        set: u32,
        /// A binding that the shader does not use.
        binding: u32,
    },
}

/// What the passes are to do. None of it says who asks.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub channel: Channel,
    pub buffer: BufferPlace,
    /// The buffer's size, if it is not to be loaded.
    pub fixed_size: Option<u32>,
    /// Reserve with one atomic for a whole subgroup. For compute shaders on devices with ballots.
    pub by_subgroup: bool,

    pub ids: IdScheme,
    /// How a message names its invocation, and how an abort does.
    pub tag: Tag,
    pub abort_tag: Tag,
    /// The step, pass and stage that each message names.
    pub origin: Origin,
    /// The file of a call or a finding that has no line.
    pub fallback_file: Option<String>,
    pub filter: Filter,
    /// Takes the place of `filter` in vertex shaders, in a module that may have several stages.
    pub vertex_filter: Option<Filter>,
    /// Whether the control block chooses among the steps.
    pub has_step_filter: bool,

    /// Whether the work goes on after an abort, which then halts only those who may be waiting for it.
    pub goes_on_after_abort: bool,
    /// Whether to give [`Products::placements`].
    pub lists_abort_placements: bool,
    /// Patterns for the variables whose stores are printed.
    pub trace: Vec<String>,
    /// Whether a pattern that matches nothing in this shader is an error.
    pub traces_must_match: bool,
    pub recorder: Option<Recorder>,
    /// Whether a debugger will step through the run.
    pub is_debugged: bool,
    pub sanitize: Sanitize,
    pub coverage: Option<Counting>,
    pub plots: Plots,

    pub quirks: Quirks,
    /// Whether quirks are worked around even in a module that no tool has made write anything.
    pub always_works_around: bool,
    /// Whether loops keep their hints to unroll, whatever the quirks.
    pub keeps_hints: bool,
    /// The device's limit on a workgroup's shared memory, in bytes, if it is known.
    pub shared_memory_limit: Option<u32>,
    /// Whether the device is known to have robust buffer access on.
    pub has_robust_access: bool,
    /// The workgroups or pixels of a pass that had best run a region at a time.
    pub groups_to_split: Option<[u32; 3]>,
    /// None if the module may go into any pipeline.
    pub pipeline: Option<KnownPipeline>,
    pub debug: PassDebug,
}

impl Settings {
    /// Those that may run.
    pub fn entries(&self, shader: &Shader) -> Vec<EntryPoint> {
        self.pipeline.as_ref().map_or_else(|| shader.entries.all(), |own| vec![own.entry.clone()])
    }

    /// Those whose values are sure to be the pipeline's.
    pub fn known_constants(&self, shader: &Shader) -> ConstantValues {
        match self.pipeline.as_ref().filter(|pipeline| !pipeline.varies_constants) {
            Some(pipeline) => ConstantValues::new(shader, &pipeline.specialization),
            None => ConstantValues::fixed(shader),
        }
    }

    /// None where a program may specialize it. A run's is the same in every step.
    pub fn known_workgroup_size(&self, shader: &Shader, entry: &EntryPoint) -> Option<[u32; 3]> {
        let constants = match &self.pipeline {
            Some(pipeline) => ConstantValues::new(shader, &pipeline.specialization),
            None => ConstantValues::fixed(shader),
        };
        usage::workgroup_size(shader, entry, &constants)
    }

    /// If each vertex must make sure that it prints only once, however often it is shaded: the claims of an instance.
    pub fn claims_of_an_instance(&self) -> Option<u32> {
        self.pipeline
            .as_ref()
            .filter(|pipeline| pipeline.entry.stage == Some(Stage::Vertex))?
            .claims_of_an_instance
    }
}

/// The one pipeline that a module will go into.
#[derive(Clone, Debug)]
pub struct KnownPipeline {
    pub entry: EntryPoint,
    /// The binding in set 0 of each variable that gets a descriptor.
    pub bindings: FxHashMap<Id, u32>,
    /// The bits of the specialization constants that it sets.
    pub specialization: FxHashMap<Id, u64>,
    /// Whether some take other values in later steps.
    pub varies_constants: bool,
    /// How many descriptors each variable gets.
    pub descriptor_counts: FxHashMap<Id, u32>,
    /// The resources that the shader must be known to have stayed within. Those of one variable are adjacent.
    pub measured: Vec<Measured>,
    /// Those of one variable are adjacent.
    pub odd_ranges: Vec<OddRange>,
    /// 0 if there is only one instance, and none if vertices make no claims.
    pub claims_of_an_instance: Option<u32>,
    /// Whether it is a draw with a depth or a stencil test, and one sample in each pixel.
    pub tests_one_sample: bool,
    /// These two are for a program's command: its first workgroup, and the buffers that its references lead into.
    pub first_group: [u32; 3],
    pub addressed_buffers: u32,
    /// The first location past all of the shader's outputs.
    pub end_of_outputs: u32,
    /// The rest is for the checks. This is its invocations along each axis.
    pub grid: [u64; 3],
    /// By location: a bit for each component that the attachment takes.
    pub colour_masks: Vec<u32>,
    /// By the variable of storage images that all have one format.
    pub texel_formats: FxHashMap<Id, TexelFormat>,
    /// By the variable of each binding whose memory another has too. None if it is not known where the two meet.
    pub aliases: FxHashMap<Id, Option<Alias>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TexelFormat {
    pub channels: u32,
    /// The bits of its widest channel, if that is a float.
    pub float_bits: Option<u32>,
}

/// Where a binding starts in a buffer or an image.
#[derive(Clone, Copy, Debug)]
pub struct Alias {
    pub memory: u32,
    pub offset: u32,
}

#[cfg(all(test, feature = "frontend"))]
impl KnownPipeline {
    pub fn of(entry: EntryPoint) -> Self {
        Self {
            entry,
            bindings: FxHashMap::default(),
            specialization: FxHashMap::default(),
            varies_constants: false,
            descriptor_counts: FxHashMap::default(),
            measured: Vec::new(),
            odd_ranges: Vec::new(),
            claims_of_an_instance: Some(0),
            tests_one_sample: false,
            first_group: [0; 3],
            addressed_buffers: 0,
            grid: [1; 3],
            end_of_outputs: 0,
            colour_masks: Vec::new(),
            texel_formats: FxHashMap::default(),
            aliases: FxHashMap::default(),
        }
    }
}

/// A buffer with a runtime array, or an image.
#[derive(Clone, Debug)]
pub struct Measured {
    pub variable: Id,
    /// Its place among the control block's extents.
    pub slot: u32,
    /// The elements or texels that it surely has, along each of its axes.
    pub size: Vec<u32>,
    /// The variable's descriptors that have this size. One that is no array has only descriptor 0.
    pub descriptors: Vec<Range<u32>>,
}

/// Storage buffers that are empty, or whose size is no multiple of a word.
#[derive(Clone, Debug)]
pub struct OddRange {
    pub variable: Id,
    pub bytes: u32,
    /// The variable's descriptors that have this size.
    pub descriptors: Vec<Range<u32>>,
}

#[derive(Debug, Default)]
pub struct Products {
    pub warnings: Vec<Diagnostic>,
    /// Whether any pass made progress.
    pub changed: bool,
    pub writes_log: bool,
    pub may_abort: bool,
    /// The format id of each printf call; not those of aborts.
    pub message_ids: Vec<u32>,
    /// Whether resources stand at the pipeline's bindings.
    pub rebound: bool,
    /// Whether [`Settings::groups_to_split`] may be split.
    pub runs_in_regions: bool,
    pub matched_traces: Vec<String>,
    /// The patterns that reach past the end of what they name, each with the largest such length.
    pub overshot_traces: std::collections::BTreeMap<String, u64>,
    /// Every name that a trace could have matched.
    pub traceable_names: Vec<String>,
    /// Whether those are the names that dxc has left.
    pub is_traced_from_dxc: bool,
    /// Whether the shader may read the abort flag.
    pub hears_aborts: bool,
    /// Whether it reads the word that names its command, and whether no push constant can be that.
    pub asks_for_command: bool,
    pub fills_push_constants: bool,
    /// How the message of an abort with this format id is handed over.
    pub placements: Vec<(u32, Placement)>,
    /// The `SpecId`s of the address of the table of a program's addresses, if the shader reads that.
    pub address_table_ids: Option<[u32; 2]>,
    /// What the recorder's records mean.
    pub program: Option<Program>,
    /// What the checks cannot judge in it.
    pub unchecked: Vec<Unchecked>,
    /// None if no check was asked for, or had anything to check.
    pub sanitized: Option<Sanitized>,
    pub coverage: Option<coverage::map::Map>,
    pub plots: Vec<Plotted>,
    pub tool_memories: Vec<(Tool, ToolMemory)>,
}

impl Products {
    /// Whether the shader writes to any memory of ours.
    pub fn writes_out(&self) -> bool {
        self.writes_log
            || self.sanitized.is_some()
            || self.coverage.is_some()
            || !self.tool_memories.is_empty()
    }
}

/// Whether a workgroup's subgroups all pass the same barriers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Evenness {
    #[default]
    Even,
    /// Unless the shader has a barrier that only some invocations reach, which is undefined anyway.
    EvenIfValid,
    Uneven,
}

pub struct Context<'a> {
    pub settings: &'a Settings,
    /// The formats of every shader that shares the log.
    pub formats: &'a mut Registry,
    pub products: Products,
    /// The `SpecId`s that are taken. A pipeline may still set one whose constant a pass has removed.
    pub spec_ids: FxHashSet<u32>,
    /// A function that says whether any invocation has aborted, which `poll_abort` leaves for later passes.
    pub abort_reader: Option<Id>,
    /// Whether a loop may be waiting for the halts that are yet to be lowered.
    pub has_waiters: bool,
    /// Even, on a driver where that is no matter.
    pub barriers: Evenness,
    /// The labels in loops whose faults wait for their end, which no later pass may halt in.
    pub short_loop_blocks: FxHashSet<Id>,
    /// By the result of each abort that has yet to get its format id.
    pub placements: FxHashMap<Id, Placement>,
    /// The private variable that marks a vertex which is shaded again, once a pass has added it.
    pub repeated_vertex_flag: Option<Id>,
    /// The private variables that coverage and the plots have yet to flush.
    pub coverage_slots: Vec<Id>,
    pub plot_words: Vec<Id>,
    /// For a debugger: whether the lines are those of the printed IR, and the variable that counts those passed.
    pub has_listed_lines: bool,
    pub clock: Option<Id>,
}

impl<'a> Context<'a> {
    pub fn new(shader: &Shader, settings: &'a Settings, formats: &'a mut Registry) -> Self {
        let spec_ids = shader.annotations.values_of(Decoration::SpecId).collect();
        Self {
            settings,
            formats,
            spec_ids,
            products: Products::default(),
            abort_reader: None,
            has_waiters: false,
            barriers: Evenness::Even,
            short_loop_blocks: FxHashSet::default(),
            placements: FxHashMap::default(),
            repeated_vertex_flag: None,
            coverage_slots: Vec::new(),
            plot_words: Vec::new(),
            has_listed_lines: false,
            clock: None,
        }
    }

    /// Whether the driver's quirks are to be worked around in this shader.
    pub fn works_around_quirks(&self) -> bool {
        self.settings.always_works_around || self.products.writes_out()
    }
}
