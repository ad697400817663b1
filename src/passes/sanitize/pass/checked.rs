//! Makes a copy of a shader with its checks: the analyses, the sweep, and what is added at its start and its end.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::deferred::Room;
use super::events::{Events, Spaces};
use super::flush_points::{self, FlushPoints};
use super::origins::{Demand, Origins};
use super::places::CheckedPointers;
use super::report_buffer::ReportBuffer;
use super::reporter::{Reporter, Tracking};
use super::reports::ReportHelpers;
use super::scene::{ModuleFacts, Scene};
use super::shadows::{self, Shadows, Survey};
use super::spots::{Sources, Spots};
use super::subgroups::Subgroups;
use super::sweep::{Hazard, Sweep};
use super::{Reporting, Sanitize, Sanitized, direct_calls, exits, loops, short_loops};
use crate::Result;
use crate::ir::analysis::{CallGraph, Provenance, inlined_copies};
use crate::ir::{Shader, Stage};
use crate::passes::sanitize::catalog::{Role, Site};
use crate::passes::sanitize::dialect::Dialect;
use crate::passes::sanitize::{Catalog, Unchecked};
use crate::passes::{Context, Settings};
use crate::spirv::Id;

pub struct Checked {
    pub shader: Shader,
    pub sanitized: Sanitized,
    pub left_out: Vec<Unchecked>,
    pub short_loop_blocks: FxHashSet<Id>,
}

/// Where reports wait for, in the code of the functions that may run.
struct Waits {
    /// By a block's label: the merge label of its short loop.
    loop_ends: FxHashMap<Id, Id>,
    flush_points: Option<FlushPoints>,
}

impl Checked {
    /// `census` has the sites that another sweep has found. It is needed only if any is to report.
    pub fn new(
        original: &Shader,
        context: &mut Context,
        sources: &Sources,
        reporting: Reporting,
        census: &[Site],
    ) -> Result<Self> {
        let (settings, mut shader) = (context.settings, original.clone());
        let entries = settings.entries(&shader);
        let roots: Vec<Id> = entries.iter().map(|entry| entry.function).collect();
        direct_calls::run(&mut shader, &roots, settings.sanitize.checks)?;
        let (live, copies) = (live_functions(&shader, &roots), inlined_copies(&shader, &roots));
        let own_functions = shader.functions.iter().len();
        let provenance =
            Provenance::within(&shader, &Vec::from_iter(live.iter().map(|&index| &shader.functions[index])));

        let debug_sets = shader.globals.debug_sets();
        let code = Code {
            shader: &shader,
            settings,
            sources,
            entries: &entries,
            live: &live,
            copies: &copies,
            provenance: &provenance,
            debug_sets,
        };
        let births = births(census, &reporting);
        let mut survey =
            Survey::new(&code, births.iter().filter_map(|site| site.spoils.filter(|id| id.is_some())));
        let spaces = Spaces::new(&code, settings);
        let crosses_lanes =
            !settings.sanitize.policy.is_strict && code.instructions().any(shadows::is_across_lanes);
        let (head_mask, counts_ends) =
            (spaces.head_mask, spaces.has_barriers && reporting != Reporting::Every);
        let loop_ends = short_loops::find(&shader, &live, settings);
        let may_defer = !census.is_empty() && flush_points::may_defer(&shader);
        let mut stages = Vec::from_iter(entries.iter().map(|entry| entry.stage));
        stages.dedup();
        let sizes = entries.iter().map(|entry| settings.known_workgroup_size(&shader, entry));
        let workgroup_size = sizes.reduce(|a, b| a.filter(|_| a == b)).flatten();
        let module = ModuleFacts {
            settings,
            provenance: &provenance,
            dialect: Dialect::of(&shader),
            spots: Spots::new(&mut shader, settings, sources, &live, &roots),
            stages,
            workgroup_size,
            clock: context.clock,
            shown_values: std::mem::take(&mut survey.shown_values),
        };

        // These add code at the start of the entry points, after which positions hold.
        let report_buffer = ReportBuffer::declare(&mut shader, context)?;
        let mut reports = ReportHelpers::new(&mut shader, &report_buffer, settings)?;
        let events = Events::new(&mut shader, settings, &report_buffer, spaces, &entries, &live)?;
        let flush_points = may_defer.then(|| FlushPoints::find(&shader, &roots, &copies, settings));
        let flush_copies = flush_points.as_ref().map(|points| points.copies);
        if let Some(room) = flush_copies.and_then(|copies| room_to_defer(settings, census, copies)) {
            reports.defer(&mut shader, room);
        }
        let tracking = (!survey.tainted.is_empty()).then(|| {
            let flushes_at_sinks = flush_copies.is_none_or(|copies| survey.sink_copies <= copies);
            let flushes = flush_copies.filter(|_| !flushes_at_sinks).unwrap_or_else(|| {
                survey.sink_copies.saturating_add(flush_points::exit_copies(&shader, &roots, &copies))
            });
            let demand = Demand { sites: &births, sinks: survey.sinks, flushes, crosses_lanes };
            let origins = Origins::declare(&mut shader, demand, settings.quirks);
            Tracking::new(&mut shader, origins, flushes_at_sinks, settings.quirks.loop_budget.is_some())
        });
        let mut sweep = Sweep {
            reporter: Reporter::new(
                &report_buffer,
                settings,
                reports,
                reporting.clone(),
                tracking,
                crosses_lanes,
            ),
            places: CheckedPointers::new(&shader, &report_buffer, settings),
            subgroups: Subgroups::new(&shader, settings, &entries, &live),
            shadows: Shadows::new(&mut shader, survey),
            events,
        };

        let waits = Waits { loop_ends, flush_points };
        for index in 0..own_functions {
            let id = shader.functions[index].id();
            match copies.get(&id) {
                Some(&copies) => {
                    let scene = Scene::new(&shader, index, &module, copies);
                    sweep_function(&mut shader, index, &mut sweep, scene, &waits, roots.contains(&id))?;
                }
                None => sweep.shadows.mend_calls(&mut shader, index)?,
            }
        }
        sweep.reporter.write_flushes(&mut shader)?;
        let leave = shader.add_function("sanitize_leave", None, &[], |e, _| {
            sweep.reporter.leave_suspects(e);
            sweep.events.end(e);
            if counts_ends {
                exits::count_end(e, &report_buffer);
            }
            None
        });
        exits::add(&mut shader, &roots, &report_buffer, leave)?;
        tune_for_the_compiler(&mut shader, settings, &sweep, &roots)?;
        sweep.subgroups.finish(&mut shader, &entries)?;

        let (sites, sinks, left_out) = sweep.reporter.finish();
        let (events, spaces) = sweep.events.finish();
        let Sanitize { checks, first_site, .. } = settings.sanitize;
        let (dialect, is_of_pixels) = (module.dialect, module.stages == [Some(Stage::Fragment)]);
        let catalog = Catalog {
            checks,
            dialect,
            is_of_pixels,
            first_site,
            sites,
            sinks,
            events,
            spaces,
            head_mask,
            counts_ends,
            keeps_spreads: settings.sanitize.marks_invocations,
        };
        let marks = report_buffer.marks.as_ref().map(|marks| marks.memory);
        Ok(Self {
            shader,
            sanitized: Sanitized { catalog, reporting, constants: report_buffer.constants, marks },
            left_out,
            short_loop_blocks: waits.loop_ends.into_keys().collect(),
        })
    }
}

/// The indices of those that the entry points may come to.
fn live_functions(shader: &Shader, roots: &[Id]) -> Vec<usize> {
    let graph = CallGraph::new(shader);
    let reached = roots.iter().flat_map(|&root| graph.reachable_from(shader, root));
    let reached: FxHashSet<Id> = reached.map(|function| function.id()).collect();
    shader.functions.indices_where(|function| reached.contains(&function.id()))
}

/// The sites whose bad values are followed in this run.
fn births<'a>(census: &'a [Site], reporting: &Reporting) -> Vec<&'a Site> {
    let is_followed = |&(site, number): &(&Site, u32)| match (site.role, reporting) {
        _ if site.spoils.is_none() => false,
        (Role::PassedOn, _) => false,
        (Role::FromAnotherLane, _) => true,
        (_, Reporting::Only { sites, .. }) => sites.contains(&number),
        _ => true,
    };
    census.iter().zip(0..).filter(is_followed).map(|(site, _)| site).collect()
}

fn room_to_defer(settings: &Settings, census: &[Site], flush_copies: u32) -> Option<Room> {
    // A flush is a loop, which would spend a budget.
    let gains = settings.quirks.compiles_reports_slowly && settings.quirks.loop_budget.is_none();
    Room::for_sites(census, flush_copies).filter(|_| settings.sanitize.may_defer && gains)
}

fn sweep_function(
    shader: &mut Shader,
    index: usize,
    sweep: &mut Sweep,
    mut scene: Scene,
    waits: &Waits,
    is_root: bool,
) -> Result<()> {
    let labels: Vec<Id> = shader.functions[index].blocks.iter().map(|block| block.label).collect();
    shader.rewrite_function(index, |e, position, instruction| {
        let label = labels[position.block];
        scene.enter(label, &instruction);
        sweep.reporter.loop_end = waits.loop_ends.get(&label).copied();
        if position.is_first {
            sweep.shadows.start_block(e, label);
            sweep.events.start_block(e, label);
        }
        let has_it = |points: &FlushPoints| points.has(scene.function_id, (position.block, position.index));
        let hazard = Hazard {
            is_flush_point: waits.flush_points.as_ref().is_some_and(has_it),
            is_exit: flush_points::may_end(&instruction, is_root),
        };
        sweep.visit(e, &scene, instruction, hazard);
        Ok(())
    })?;
    sweep.reporter.report_at_loop_ends(shader, index)
}

fn tune_for_the_compiler(
    shader: &mut Shader,
    settings: &Settings,
    sweep: &Sweep,
    roots: &[Id],
) -> Result<()> {
    if settings.quirks.compiles_stores_slowly && settings.quirks.loop_budget.is_none() {
        for index in shader.functions.indices_where(|function| roots.contains(&function.id())) {
            sweep.events.batch_up(shader, index, settings.quirks)?;
        }
    }
    if settings.quirks.compiles_reports_slowly {
        loops::keep_rolled(shader, &sweep.reporter.helpers().chain(sweep.events.helpers()).collect());
    }
    Ok(())
}
