//! One dispatch or draw of a plan: a lowered shader, and the plan's resources that it binds.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use super::bind::{self, Bound};
use super::checks::{Doubts, Source, StepChecks};
use super::hazards::Hazards;
use super::launch::{Launch, volume};
use super::{Order, RunOptions, inputs, unset_constants};
use crate::api_names::{FILTER, GROUPS, SIZE};
use crate::data::Store;
use crate::format::{Registry, Tag};
use crate::ir::ValidShader;
use crate::ir::analysis::ConstantValues;
use crate::ir::layout::Layouts;
use crate::ir::reflect::{Reflector, Resource};
use crate::passes::sanitize::{Reporting, Sanitize};
use crate::passes::{Harness, Settings};
use crate::requirements::FULL_SUBGROUPS;
use crate::spirv::Id;
use crate::{Diagnostic, Filter, Instrumented, Options, Result, instrument};

const LEAST_DEFAULT_LENGTH: u64 = 1024;

#[derive(Clone)]
pub struct Step {
    pub module: Instrumented,
    pub entry: String,
    pub launch: Launch,
    /// The `SpecId` and bytes of each constant that the user set.
    pub specialization: Vec<(u32, Vec<u8>)>,
    pub bound: Bound,
    pub hazards: Hazards,
    /// How many invocations the filter lets print.
    pub printers: u64,
    /// The format ids of its printf calls.
    pub message_ids: Vec<u32>,
    /// The `SpecId` of a boolean that makes it write its records with no fence.
    pub fence_switch: Option<u32>,
    pub checks: Option<StepChecks>,
}

impl Step {
    /// Lowers a shader. `store` gains a new, unfilled memory for each of its resources, whatever names
    /// it has already, and `formats` gains its formats.
    pub fn new(
        valid: ValidShader,
        options: &RunOptions,
        store: &mut Store,
        formats: &mut Registry,
    ) -> Result<Self> {
        let shader = valid.get();
        let entry = shader.entries.choose(options.entry.as_deref())?;
        let reflector = Reflector { shader, entry: &entry };

        let specialization = inputs::specialize(&reflector.spec_constants(), options, store)?;
        let constants = ConstantValues::new(shader, &specialization.bits);
        let launch = Launch::new(&reflector, &constants, options, store)?;
        store.default_length = volume(launch.grid()).max(LEAST_DEFAULT_LENGTH);
        let mut layouts = Layouts::new(shader, &constants);
        let resources = reflector.resources(&constants, &mut layouts)?;
        store.pointees = layouts.pointees()?;
        let mut warnings = unset_constants::warnings(&reflector, &specialization.bits);
        let bound = bind::bind(&resources, reflector.has_registers(), options, store, &mut warnings)?;

        let hazards = Hazards::of(shader, &entry);
        let count_descriptors = |(&variable, &binding): (&Id, &u32)| {
            (variable, bound.bindings[binding as usize].elements.len() as u32)
        };
        let harness = Harness {
            entry: entry.clone(),
            bindings: bound.binding_of.clone(),
            specialization: specialization.bits,
            descriptor_counts: bound.binding_of.iter().map(count_descriptors).collect(),
        };
        let settings = settings(options, &launch, harness)?;
        let source = (!options.sanitize.is_empty()).then(|| Source {
            shader: valid.clone(),
            settings: AssertUnwindSafe(settings.clone()),
            formats: formats.clone(),
        });
        let (mut module, products) = instrument::lower(valid, &settings, formats)?;
        let checks = products
            .sanitized
            .zip(source)
            .map(|(sanitized, source)| StepChecks::new(sanitized, Arc::new(source)));
        module.warnings.append(&mut warnings);
        if let Launch::Draw { vertex, .. } = &launch {
            let features = &mut module.requirements.features;
            features.extend(&vertex.requirements.features);
            if resources.iter().any(Resource::may_be_written) {
                features.insert("fragmentStoresAndAtomics");
            }
        }
        let printers = count_printers(&options.filter, launch.grid());
        if printers == 0 {
            module.warnings.push(nobody_prints(launch.grid()));
        }
        let specialization = specialization.entries;
        Ok(Self {
            module,
            entry: entry.name,
            launch,
            specialization,
            bound,
            hazards,
            printers,
            message_ids: products.message_ids,
            fence_switch: products.fence_switch,
            checks,
        })
    }

    /// The step lowered again, if that would settle the doubts of its checks.
    pub fn look_closer(&self, doubts: Doubts) -> Result<Option<Self>> {
        let lowered = self.checks.as_ref().map(|checks| checks.look_closer(doubts)).transpose()?.flatten();
        Ok(lowered.map(|(module, checks)| {
            let mut closer = Self { checks, ..self.clone() };
            closer.module.spirv = module.spirv;
            closer
        }))
    }

    pub fn needs_full_subgroups(&self) -> bool {
        self.module.requirements.features.contains(FULL_SUBGROUPS)
    }
}

fn settings(options: &RunOptions, launch: &Launch, harness: Harness) -> Result<Settings> {
    let lowering = Options {
        hash_formats: options.hash_formats,
        filter: options.filter.clone(),
        trace: options.trace.clone(),
        shared_memory_limit: options.shared_memory_limit,
        debug: options.debug.clone(),
        ..Options::default()
    };
    let abort_tag = smallest_tag(launch.grid());
    let names_invocations = options.tag_invocations || options.order == Order::Invocation;
    Ok(Settings {
        tag: if names_invocations { abort_tag } else { Tag::None },
        abort_tag,
        by_subgroup: options.reserve_by_subgroup && matches!(launch, Launch::Compute { .. }),
        sanitize: Sanitize {
            checks: options.sanitize,
            reporting: Reporting::EveryIfFew,
            ..Sanitize::default()
        },
        harness: Some(harness),
        ..lowering.settings()?
    })
}

/// One word names the invocation in all but the very largest dispatches.
fn smallest_tag(grid: [u64; 3]) -> Tag {
    let [width, height, _] = grid;
    let fits_a_word = volume(grid) <= u32::MAX.into();
    if fits_a_word { Tag::Linear { width: width as u32, height: height as u32 } } else { Tag::Xyz }
}

fn count_printers(filter: &Filter, grid: [u64; 3]) -> u64 {
    let along = |axis: usize| match &filter.0[axis] {
        Some(range) => grid[axis].min(range.end.into()).saturating_sub(range.start.into()),
        None => grid[axis],
    };
    volume([0, 1, 2].map(along))
}

fn nobody_prints([x, y, z]: [u64; 3]) -> Diagnostic {
    Diagnostic::new(format!("{FILTER} matches none of the {x}x{y}x{z} invocations"))
        .help(format!("see {GROUPS} and {SIZE}"))
}
