//! Everything about a run that needs no device: reflection, inputs and lowering.

use std::sync::Arc;
use std::time::Duration;

use super::bind::{self, Bound};
use super::hazards::Hazards;
use super::inputs::{self, Readings};
use super::{Interrupt, Order, RunOptions, fullscreen};
use crate::data::Store;
use crate::diagnostic::{ensure, error};
use crate::format::{Registry, Tag};
use crate::ir::EntryPoint;
use crate::ir::analysis::{ConstantValues, usage};
use crate::ir::layout::Layouts;
use crate::ir::reflect::{Reflector, Resource};
use crate::ir::{Shader, Stage, ValidShader};
use crate::passes::{Harness, Settings};
use crate::spirv::StorageClass;
use crate::{Diagnostic, Lowered, Options, Result, instrument, limits};

const DEFAULT_TARGET: [u32; 2] = [16, 16];
const LEAST_DEFAULT_LENGTH: u64 = 1024;
const DEFAULT_MAX_CAPACITY: u64 = 1 << 30;

/// A shader and its inputs, checked and lowered. It can run any number of times, on any device.
#[derive(Clone)]
pub struct Job(pub(super) Arc<Plan>);

pub struct Plan {
    pub lowered: Lowered,
    pub entry: String,
    pub launch: Launch,
    pub specialization: Vec<(u32, Vec<u8>)>,
    pub store: Store,
    pub bound: Bound,
    pub readings: Readings,
    pub hazards: Hazards,
    /// How many invocations the filter lets print.
    pub printers: u64,
    pub first_capacity: Option<u64>,
    pub max_capacity: u64,
    pub repeat_in_device_memory: Option<bool>,
    pub timeout: Option<Duration>,
    pub interrupt: Interrupt,
    pub order: Order,
    pub tolerance: f64,
}

pub enum Launch {
    Compute { groups: [u32; 3], workgroup: [u32; 3], shared_bytes: u64 },
    Draw { vertex: Box<Lowered>, size: [u32; 2], targets: Vec<Option<usize>> },
}

impl Launch {
    /// Invocations or pixels along each axis.
    fn grid(&self) -> [u64; 3] {
        match self {
            Self::Compute { groups, workgroup, .. } => {
                [0, 1, 2].map(|axis| u64::from(groups[axis]) * u64::from(workgroup[axis]))
            }
            Self::Draw { size, .. } => [size[0].into(), size[1].into(), 1],
        }
    }
}

fn volume(lengths: [u64; 3]) -> u64 {
    lengths.into_iter().fold(1, u64::saturating_mul)
}

impl Job {
    /// Prepares a SPIR-V module. Bad names and values are found here, before any device is opened.
    pub fn new(words: &[u32], options: &RunOptions) -> Result<Self> {
        Self::from_shader(Shader::from_words(words)?, options)
    }

    /// As [`Self::new`], for a shader in memory.
    pub fn from_shader(shader: Shader, options: &RunOptions) -> Result<Self> {
        Self::from_valid(ValidShader::new(shader)?, options)
    }

    pub(crate) fn from_valid(valid: ValidShader, options: &RunOptions) -> Result<Self> {
        let max_capacity = check_capacities(options)?;
        let passes = Options {
            hash_formats: options.hash_formats,
            filter: options.filter.clone(),
            trace: options.trace.clone(),
            debug: options.debug.clone(),
            ..Options::default()
        };
        let (shader, mut warnings) = (valid.get(), Vec::new());
        let entry = shader.entries.choose(options.entry.as_deref())?;
        let reflector = Reflector { shader, entry: &entry };

        let mut store = Store::default();
        let specialization = inputs::specialize(&reflector.spec_constants(), options, &mut store)?;
        let constants = ConstantValues::new(shader, &specialization.bits);
        let launch = plan_launch(&reflector, &constants, options, &mut store)?;
        let grid = launch.grid();
        store.default_length = volume(grid).max(LEAST_DEFAULT_LENGTH);
        let mut layouts = Layouts::new(shader, &constants);
        let resources = reflector.resources(&constants, &mut layouts)?;
        store.pointees = layouts.pointees()?;
        let bound = bind::bind(&resources, reflector.is_from_hlsl(), options, &mut store)?;
        let readings = inputs::apply(options, &bound.spent_lengths, &mut store, &mut warnings)?;

        let within_filter = |axis: usize| {
            options.filter.0[axis].clone().map_or(grid[axis], |range| {
                grid[axis].min(range.end.into()).saturating_sub(range.start.into())
            })
        };
        let printers = volume([0, 1, 2].map(within_filter));
        if printers == 0 {
            let [x, y, z] = grid;
            warnings.push(
                Diagnostic::new(format!("--at matches none of the {x}x{y}x{z} invocations"))
                    .help("see --groups and --size"),
            );
        }

        let mut hazards = Hazards::of(shader, &entry);
        let harness = Some(Harness { entry: entry.clone(), bindings: bound.binding_of.clone() });
        let settings = Settings { harness, ..lowering(&passes, options, &launch)? };
        let mut formats = Registry::default();
        let (module, products) = instrument::lower(valid, &settings, &mut formats)?;
        hazards.can_abort = products.can_abort;
        let mut lowered = module.with_formats(formats);
        lowered.warnings.extend(warnings);
        if let Launch::Draw { vertex, .. } = &launch {
            lowered.requirements.features.extend(&vertex.requirements.features);
            let stores = resources.iter().any(Resource::may_be_written);
            lowered.requirements.features.extend(stores.then_some("fragmentStoresAndAtomics"));
        }
        Ok(Self(Arc::new(Plan {
            lowered,
            entry: entry.name,
            launch,
            specialization: specialization.entries,
            store,
            bound,
            readings,
            hazards,
            printers,
            first_capacity: options.buffer_size,
            max_capacity,
            repeat_in_device_memory: options.repeat_in_device_memory,
            timeout: options.timeout,
            interrupt: options.interrupt.clone(),
            order: options.order,
            tolerance: options.tolerance,
        })))
    }

    /// The module as it goes to the driver, with its formats and the warnings about it and its inputs.
    pub fn lowered(&self) -> &Lowered {
        &self.0.lowered
    }

    /// What a name in `read_back` holds before any run.
    #[cfg(feature = "cli")]
    pub(crate) fn initial_contents(&self, name: &str) -> Option<super::Contents<'_>> {
        self.0.contents(name, &[])
    }
}

/// Returns the largest capacity.
fn check_capacities(options: &RunOptions) -> Result<u64> {
    for size in options.buffer_size.into_iter().chain(options.max_buffer_size) {
        ensure!(size <= limits::LOG_BYTES, Limit, "a log of {size} bytes is past the limit of 2 GiB");
        crate::buffer::layout::check_size(size)?;
    }
    let first = options.buffer_size.unwrap_or(0);
    let max = options.max_buffer_size.unwrap_or(DEFAULT_MAX_CAPACITY.max(first));
    ensure!(first <= max, Usage, "--buffer-size {first} is past --max-buffer-size {max}");
    Ok(max)
}

fn plan_launch(
    reflector: &Reflector,
    constants: &ConstantValues,
    options: &RunOptions,
    store: &mut Store,
) -> Result<Launch> {
    let Reflector { shader, entry } = *reflector;
    match entry.stage {
        Some(Stage::Compute) => {
            ensure!(
                options.size.is_none(),
                Usage,
                "--size is for fragment shaders; a compute shader takes --groups"
            );
            let groups = options.groups.unwrap_or([1; 3]);
            let workgroup = usage::workgroup_size(shader, entry, constants)
                .ok_or_else(|| error!(Malformed, "{entry} has no workgroup size"))?;
            ensure!(!groups.contains(&0), Usage, "--groups cannot be 0");
            ensure!(!workgroup.contains(&0), Usage, "the workgroup size cannot be 0");
            let shared_bytes = usage::memory_size(
                shader,
                &usage::variables(shader, entry),
                StorageClass::Workgroup,
                constants,
            );
            Ok(Launch::Compute { groups, workgroup, shared_bytes })
        }
        Some(Stage::Fragment) => {
            ensure!(
                options.groups.is_none(),
                Usage,
                "--groups is for compute shaders; a fragment shader takes --size"
            );
            let size = options.size.unwrap_or(DEFAULT_TARGET);
            ensure!(!size.contains(&0), Usage, "--size cannot be 0");
            let vertex = fullscreen::vertex_shader(&reflector.varyings(StorageClass::Input, constants)?)?;
            let vertex = Box::new(crate::instrument_shader(
                vertex,
                &Options { debug: options.debug.clone(), ..Options::default() },
            )?);
            let targets =
                bind::add_targets(&reflector.varyings(StorageClass::Output, constants)?, size, store)?;
            Ok(Launch::Draw { vertex, size, targets })
        }
        _ => Err(unrunnable(entry)),
    }
}

fn unrunnable(entry: &EntryPoint) -> crate::Error {
    error!(Usage, "{entry} cannot be run: only compute and fragment shaders can")
        .help("`vkprintf lower` prepares any stage for your own application")
}

fn lowering(passes: &Options, options: &RunOptions, launch: &Launch) -> Result<Settings> {
    let grid @ [width, height, _] = launch.grid();
    // One word names the invocation in all but the very largest dispatches.
    let fits_a_word = volume(grid) <= u32::MAX.into();
    let abort_tag =
        if fits_a_word { Tag::Linear { width: width as u32, height: height as u32 } } else { Tag::Xyz };
    let tag =
        if options.tag_invocations || options.order == Order::Invocation { abort_tag } else { Tag::None };
    let by_subgroup = options.reserve_by_subgroup && matches!(launch, Launch::Compute { .. });
    Ok(Settings { tag, abort_tag, by_subgroup, ..passes.settings()? })
}
