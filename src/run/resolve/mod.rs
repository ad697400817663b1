//! From passes and options to a [`Resolved`] run: reflects the shaders, binds their resources, and fills those.
//!
//! Sizes settle in that order too: lengths, values, swaps, vertices, and what is expected.

mod agreement;
mod assemble;
mod bindings;
pub mod captured;
mod draws;
mod for_checks;
mod launches;
mod misplaced;
pub mod resolved;
mod shaders;
mod stages;
#[cfg(all(test, feature = "frontend"))]
mod testing;
mod values;

pub use bindings::bind::Bound;
pub use bindings::samplers::check_on_device as check_samplers_on_device;
pub use values::each::{Variants, Varied};
pub use values::inputs::Readbacks;
#[cfg(has_layer)]
pub use {bindings::alias::groups as descriptor_groups, shaders::reflected::port_names};

use super::capture::manifest::Manifest;
use super::compare::Tolerance;
use super::tools::Tools;
use super::{Data, Pass, RunOptions};
use crate::api_names::{EXPECT_CAPTURED, SIZE};
use crate::data::{Place, Store};
use crate::diagnostic::{ensure, error};
use crate::{Diagnostic, Error, Result};
use bindings::levels;
use bindings::sharing::Sharing;
use bindings::slots::SlotUse;
use captured::restore::Restored;
use captured::{changes, program, results};
use draws::{mesh, shadertoy, targets};
use resolved::{LogLimits, Resolved};
use stages::Stages;
use values::{each, inputs, swap, unchosen_sizes};

const DEFAULT_TARGET: [u32; 2] = [16, 16];

/// What the caller asked for.
#[derive(Clone, Copy)]
pub struct RunRequest<'a> {
    options: &'a RunOptions,
    passes: &'a [Pass],
    /// The first passes are its own.
    capture: Option<&'a Manifest>,
}

/// A value, and the first pass whose constants take it.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    from_pass: usize,
    name: &'a str,
    data: &'a Data,
}

/// A run that is being resolved.
pub struct PlanBuilder<'a> {
    asked: RunRequest<'a>,
    steps: u32,
    store: Store,
    sharing: Sharing,
    /// By module. A module's names are in the scope of twice its number, and its outputs' in the next.
    pass_of: Vec<usize>,
    /// The names whose given lengths went to descriptor arrays.
    spent_lengths: Vec<String>,
    /// What the caller has given values.
    filled: Vec<Place>,
    slots: Vec<SlotUse>,
    warnings: Vec<Diagnostic>,
}

impl<'a> RunRequest<'a> {
    /// In the order that they apply.
    fn settings(self) -> impl Iterator<Item = Setting<'a>> {
        let lists =
            [(0, &self.options.set)].into_iter().chain(self.passes.iter().map(|pass| &pass.set).enumerate());
        lists.flat_map(|(from_pass, list)| {
            list.iter().map(move |(name, data)| Setting { from_pass, name, data })
        })
    }

    fn target_size(self) -> Result<[u32; 2]> {
        let size =
            self.options.size.or(self.capture.and_then(|capture| capture.size)).unwrap_or(DEFAULT_TARGET);
        ensure!(!size.contains(&0), Usage, "{SIZE} cannot be 0");
        Ok(size)
    }

    fn in_pass(self, pass: usize) -> impl Fn(Error) -> Error {
        resolved::in_pass(pass, self.passes.len())
    }
}

pub fn resolve(mut passes: Vec<Pass>, options: &RunOptions, capture: Option<&Manifest>) -> Result<Resolved> {
    ensure!(!passes.is_empty(), Usage, "a plan needs a pass");
    let (log, steps) =
        (LogLimits::new(options)?, each::count_steps(options, capture.map_or(1, |capture| capture.steps))?);
    let shaders = Vec::from_iter(passes.iter_mut().map(|pass| std::mem::take(&mut pass.shaders)));
    let (store, sharing, pass_of, spent_lengths, filled, slots, warnings) = Default::default();
    let asked = RunRequest { options, passes: &passes, capture };
    let mut builder =
        PlanBuilder { asked, steps, store, sharing, pass_of, spent_lengths, filled, slots, warnings };
    builder.store.capacity = options.capacity;

    let mut all: Vec<Stages> = Vec::new();
    for (pass, shaders) in shaders.into_iter().enumerate() {
        all.push(Stages::new(&mut builder, pass, shaders).map_err(asked.in_pass(pass))?);
    }
    misplaced::check(asked, &all)?;
    assemble::bind_all(&mut builder, &mut all)?;
    targets::check_depth_copies(&builder, &all)?;

    let mut restored = capture.map(|capture| Restored::locate(&mut builder, capture)).transpose()?;
    let swaps = match restored.as_ref().filter(|_| options.swaps.is_empty()) {
        Some(restored) => swap::of_memories(&mut builder.store, restored.swaps()?)?,
        None => swap::pair_up(&mut builder)?,
    };
    let swapped = Vec::from_iter(swaps.iter().map(|swap| swap.memories));
    // Only now, since shaders agree on a buffer by its first view.
    builder.store.take_widest_views(swapped.as_flattened());
    restored.iter_mut().try_for_each(|restored| restored.fill(&mut builder))?;
    all.iter_mut().try_for_each(|stages| shadertoy::set_samplers(&mut builder, stages))?;
    all.iter().try_for_each(|stages| shadertoy::set_defaults(&mut builder, stages))?;
    inputs::fill(&mut builder)?;
    let mut varied = each::resolve(&mut builder)?;
    if let Some((capture, restored)) = capture.zip(restored.as_ref()) {
        varied.extend(restored.varied(&mut builder, &all)?);
        restored.check_contents_are_kept(&builder)?;
        changes::check_added_passes(&builder, capture, restored)?;
        builder.warnings.extend(changes::warnings(&builder, capture, restored, &all));
    }
    let chosen_varied = varied.len();
    swap::equalize(&mut builder.store, &swaps)?;
    for stages in &mut all {
        stages.count_vertices(&mut builder).map_err(asked.in_pass(stages.pass))?;
    }
    mesh::check_are_of_one_mesh(asked, &all)?;
    swap::equalize(&mut builder.store, &swaps)?;
    let mut readbacks = inputs::readbacks(&mut builder)?;
    swap::equalize(&mut builder.store, &swaps)?;
    all.iter().try_for_each(|stages| shadertoy::finish(&mut builder, stages, &mut varied))?;
    builder.store.link_remaining_references()?;
    let command = capture.and_then(|capture| capture.command.clone());
    if let Some(restored) = restored.as_ref().filter(|_| command.is_some()) {
        program::settle(&mut builder, restored.given, &swapped, &readbacks)?;
    }
    let address_table = program::add_address_table(&mut builder.store)?;
    let hints = builder.sharing.check_unfilled(&builder.store, &swapped)?;
    builder.warnings.extend(hints);

    let arrangements = swap::arrangements(&builder.store, &swaps)?;
    let written = inputs::written_memories(&builder.store, &all, &swaps);
    levels::add(&mut builder.store, &mut all, &arrangements, &written)?;
    if options.expect_captured {
        let restored =
            restored.ok_or_else(|| error!(Usage, "{EXPECT_CAPTURED} is for the run of a capture"))?;
        readbacks.expectations.extend(results::expectations(
            &builder,
            &restored,
            &written,
            &varied,
            &arrangements,
        )?);
    }
    readbacks.results = options.keep_results.then_some(written);
    let overruns = unchosen_sizes::watch(&builder, &all, &readbacks, &arrangements, swapped.as_flattened())?;
    let passes = launches::finish_passes(&mut builder, all, &varied, &overruns)?;
    Ok(Resolved {
        store: builder.store,
        passes,
        steps,
        subgroup_size: options.subgroup_size.or(capture.and_then(|capture| capture.subgroup_size)),
        arrangements,
        swaps: swapped,
        varied,
        chosen_varied,
        filled: builder.filled,
        overruns,
        command,
        address_table,
        warnings: builder.warnings,
        tools: Tools::of(options),
        readbacks,
        tolerance: Tolerance { absolute: options.tolerance, relative: options.relative_tolerance },
        log,
        timeout: options.timeout,
        compile_timeout: options.compile_timeout,
        interrupt: options.interrupt.clone(),
    })
}

/// Names the option in an error about one of its values.
fn option_error<'a>(option: &'a str, name: &'a str) -> impl FnOnce(Error) -> Error + 'a {
    move |error| error.within(format_args!("{option} {name}"))
}
