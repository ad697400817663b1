//! Makes a shader check itself.
//!
//! One sweep hands each of the author's instructions to the checks in turn. Every result keeps its id
//! and, while nothing is at fault, its value.

mod bounds;
mod deferred;
mod direct_calls;
mod events;
mod exits;
mod flush_points;
mod formula;
mod held;
mod images;
mod locals;
mod loops;
mod message_builder;
mod nan;
mod places;
mod references;
mod report_buffer;
mod reporter;
mod reports;
mod scene;
mod short_loops;
mod spots;
#[cfg(all(test, feature = "frontend"))]
mod tests;
mod undefined;
mod uses;
mod values;

use rustc_hash::FxHashSet;

use super::catalog::Site;
use super::{Allow, Catalog, Check, Checks, Unchecked, layout};
use crate::Result;
use crate::diagnostic::ensure;
use crate::ir::analysis::{CallGraph, Provenance, inlined_copies};
use crate::ir::emit::Emitter;
use crate::ir::{Shader, Stage};
use crate::passes::module_names::ModuleNames;
use crate::passes::{Context, Progress, Settings};
use crate::spirv::view::View;
use crate::spirv::{Id, Instruction};
use deferred::Room;
use events::Events;
use flush_points::FlushPoints;
use formula::Formula;
use locals::Locals;
use places::CheckedPointers;
use report_buffer::ReportBuffer;
pub use report_buffer::ReportBufferConstants;
use reporter::Reporter;
use scene::Scene;
use spots::{Sources, Spots};

/// A report takes lavapipe tens of milliseconds to compile, and a suspect's bit next to nothing.
const MOST_REPORTS_AT_FIRST: u32 = 48;

#[derive(Clone, Debug, Default)]
pub struct Sanitize {
    pub checks: Checks,
    pub policy: Policy,
    /// What the policy's rules may call the module.
    pub names: Option<ModuleNames>,
    /// The report buffer's. With none, it is a specialization constant.
    pub address: Option<u64>,
    /// Where modules share a report buffer: this one's number, and that of its first site, which is a multiple
    /// of 32 unless every site reports.
    pub module: u32,
    pub first_site: u32,
    pub reporting: Reporting,
    /// Whether reports may wait for a flush, where that compiles sooner. Only if every site reports.
    pub may_defer: bool,
    /// Whether the program itself has turned robust buffer access on.
    pub is_robust_by_choice: bool,
}

/// Gives the text of a file that a module names and does not hold.
pub type ReadSource = fn(&str) -> Option<String>;

/// What the user has decided about findings.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// Whether a bad value is a finding at its birth, used or not.
    pub is_strict: bool,
    pub allowed: Vec<Allow>,
    pub read_source: Option<ReadSource>,
}

/// Which sites report in full. The others only set a bit as suspects, for another run to look into.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Reporting {
    #[default]
    Every,
    /// Every site, unless there are many and the driver compiles them slowly. A fault may not come twice.
    FirstRun,
    /// If it `confirms`, a site that only passes a NaN on is no suspect, which takes longer to compile.
    Only { sites: FxHashSet<u32>, confirms: bool },
}

impl Reporting {
    pub fn of_none() -> Self {
        Self::Only { sites: FxHashSet::default(), confirms: false }
    }
}

/// Whether a driver would compile reports for all of these in good time.
pub fn are_few<'a>(sites: impl IntoIterator<Item = &'a Site>) -> bool {
    copies_of(sites) <= MOST_REPORTS_AT_FIRST
}

/// How many reports these make once calls are inlined.
fn copies_of<'a>(sites: impl IntoIterator<Item = &'a Site>) -> u32 {
    sites.into_iter().map(|site| site.copies).fold(0, u32::saturating_add)
}

/// What the pass leaves for the host.
#[derive(Clone, Debug)]
pub struct Sanitized {
    pub catalog: Catalog,
    pub reporting: Reporting,
    pub constants: Option<ReportBufferConstants>,
}

pub fn is_on(settings: &Settings) -> bool {
    !settings.sanitize.checks.is_empty()
}

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let asked = &context.settings.sanitize;
    let reporting = match &asked.reporting {
        Reporting::FirstRun if context.settings.quirks.compiles_reports_slowly => Reporting::of_none(),
        Reporting::FirstRun => Reporting::Every,
        chosen => chosen.clone(),
    };
    let sources = Sources::read(shader, context.settings)?;
    let is_tentative = asked.reporting == Reporting::FirstRun && reporting != Reporting::Every;
    let mut checked = Checked::new(shader, context, &sources, reporting, None)?;
    let sites = checked.sanitized.catalog.sites.len();
    if is_tentative && are_few(&checked.sanitized.catalog.sites) {
        checked = Checked::new(shader, context, &sources, Reporting::Every, None)?;
    }
    if let Some(room) = checked.room_to_defer {
        checked = Checked::new(shader, context, &sources, Reporting::Every, Some(room))?;
    }
    ensure!(
        asked.first_site as usize + sites <= layout::MOST_SITES as usize,
        Limit,
        "the checks are past their limit of 131,072 places"
    );
    context.products.unchecked = checked.left_out;
    if checked.sanitized.catalog.is_empty() {
        return Ok(false);
    }
    *shader = checked.shader;
    context.short_loop_blocks = checked.short_loop_blocks;
    context.products.sanitized = Some(checked.sanitized);
    Ok(true)
}

/// A copy of a shader with its checks.
struct Checked {
    shader: Shader,
    sanitized: Sanitized,
    left_out: Vec<Unchecked>,
    short_loop_blocks: FxHashSet<Id>,
    /// What its reports would need, if they are better deferred.
    room_to_defer: Option<Room>,
}

impl Checked {
    fn new(
        original: &Shader,
        context: &mut Context,
        sources: &Sources,
        reporting: Reporting,
        deferred_room: Option<Room>,
    ) -> Result<Self> {
        let (settings, mut shader) = (context.settings, original.clone());
        let entries = settings.pipeline.as_ref().map_or(shader.entries.all(), |one| vec![one.entry.clone()]);
        let roots: Vec<Id> = entries.iter().map(|entry| entry.function).collect();
        direct_calls::run(&mut shader, &roots, settings.sanitize.checks)?;
        let live = live_functions(&shader, &roots);
        let copies = inlined_copies(&shader, &roots);
        let spots = Spots::new(&mut shader, settings, sources, &live, &roots);
        let own_functions = shader.functions.iter().len();

        let functions: Vec<_> = live.iter().map(|&index| &shader.functions[index]).collect();
        let provenance = Provenance::within(&shader, &functions);
        let local_survey =
            locals::UninitAnalysis::new(&shader, &functions, &roots, &provenance, settings.sanitize.checks);
        let spaces = events::Spaces::new(&shader, &functions, &provenance, settings);
        let (head_mask, counts_ends) =
            (spaces.head_mask, spaces.has_barriers && reporting != Reporting::Every);

        let loop_ends = short_loops::find(&shader, &live, settings);
        // A flush is a loop, which would spend a budget.
        let gains = settings.quirks.compiles_reports_slowly && settings.quirks.loop_budget.is_none();
        let may_defer = settings.sanitize.may_defer && gains && flush_points::may_defer(&shader);
        let report_buffer = ReportBuffer::declare(&mut shader, context)?;
        let mut sweep = Sweep {
            reporter: Reporter::new(&mut shader, &report_buffer, settings, reporting.clone(), deferred_room)?,
            places: CheckedPointers::new(&shader, &report_buffer, settings),
            locals: Locals::new(&mut shader, local_survey),
            events: Events::new(&mut shader, settings, &report_buffer, spaces, &entries)?,
        };
        let flush_points = may_defer.then(|| FlushPoints::find(&shader, &roots, &copies, settings));
        for index in 0..own_functions {
            if !live.contains(&index) {
                sweep.locals.mend_calls(&mut shader, index)?;
                continue;
            }
            let mut scene = Scene::new(&shader, index, &provenance, &spots, settings);
            let id = shader.functions[index].id();
            scene.copies = copies.get(&id).copied().unwrap_or(1);
            let labels: Vec<Id> = shader.functions[index].blocks.iter().map(|block| block.label).collect();
            shader.rewrite_function(index, |e, position, instruction| {
                scene.enter(&instruction);
                sweep.reporter.loop_end = loop_ends.get(&labels[position.block]).copied();
                let flushes =
                    flush_points.as_ref().is_some_and(|own| own.has(id, (position.block, position.index)));
                sweep.visit(e, &scene, instruction, flushes);
                Ok(())
            })?;
            sweep.reporter.report_at_loop_ends(&mut shader, index)?;
        }
        let leave = shader.add_function("sanitize_leave", None, &[], |e, _| {
            sweep.reporter.leave_suspects(e);
            sweep.events.end(e);
            if counts_ends {
                exits::count_end(e, &report_buffer);
            }
            None
        });
        exits::add(&mut shader, &roots, &report_buffer, leave)?;
        if settings.quirks.compiles_stores_slowly && settings.quirks.loop_budget.is_none() {
            for index in shader.functions.indices_where(|function| roots.contains(&function.id())) {
                sweep.events.batch_up(&mut shader, index, settings.quirks)?;
            }
        }
        if settings.quirks.compiles_reports_slowly {
            loops::keep_rolled(
                &mut shader,
                &sweep.reporter.helpers().chain(sweep.events.helpers()).collect(),
            );
        }

        let (sites, left_out) = sweep.reporter.finish();
        let room_to_defer = flush_points.and_then(|points| Room::for_sites(&sites, points.copies));
        let (events, spaces) = sweep.events.finish();
        let Sanitize { checks, first_site, .. } = settings.sanitize;
        let is_of_pixels = entries.iter().all(|entry| entry.stage == Some(Stage::Fragment));
        let catalog =
            Catalog { checks, is_of_pixels, first_site, sites, events, spaces, head_mask, counts_ends };
        Ok(Self {
            shader,
            sanitized: Sanitized { catalog, reporting, constants: report_buffer.constants },
            left_out,
            short_loop_blocks: loop_ends.into_keys().collect(),
            room_to_defer,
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

struct Sweep<'a> {
    reporter: Reporter<'a>,
    places: CheckedPointers<'a>,
    locals: Locals,
    events: Events<'a>,
}

impl Sweep<'_> {
    /// Pushes an instruction, or what stands for it, with its checks. If it `flushes`, that follows the checks
    /// of its operands.
    fn visit(&mut self, e: &mut Emitter, scene: &Scene, mut instruction: Instruction, flushes: bool) {
        if instruction.is_generated() || scene.is_for_tools(&instruction) {
            if flushes {
                self.reporter.flush(e);
            }
            return e.push(instruction);
        }
        let result = instruction.result;
        let original = instruction.clone();
        self.locals.before(e, scene, &mut self.reporter, &mut instruction);
        self.events.before(e, scene, &mut self.reporter, &instruction);
        if flushes {
            self.reporter.flush(e);
        }
        scene.spots.note_call(e, &instruction);
        self.push_guarded(e, scene, instruction);
        self.locals.after(e, scene, &self.places, &original);
        self.events.after_choice(e, result);
        self.reporter.after_choice(e, result);
    }

    fn push_guarded(&mut self, e: &mut Emitter, scene: &Scene, instruction: Instruction) {
        let reporter = &mut self.reporter;
        if let Some(formula) = Formula::of(e.shader, scene, &instruction) {
            let is_undefined = undefined::push(e, scene, reporter, &formula, instruction);
            if scene.checks.contains(Check::Nan) {
                nan::check(e, scene, reporter, &formula, is_undefined);
            }
            return;
        }
        let pointer = match instruction.view() {
            View::AccessChain(_) | View::CopyValue(_) => {
                return self.places.derive(e, scene, reporter, instruction);
            }
            View::ImageRead(_) | View::ImageFetch(_) => {
                return images::push_read(e, scene, reporter, instruction);
            }
            View::Load(load) => load.pointer,
            View::Store(store) => store.pointer,
            View::Atomic(atomic) => atomic.pointer,
            _ => return self.places.push_other(e, scene, reporter, instruction),
        };
        let reach = self.places.reach(e, scene, reporter, pointer, &instruction);
        self.events.access(e, scene, reporter, &reach, &instruction);
        let replacement = self.events.replace_load(e, &reach, &instruction);
        bounds::push_access(e, &reach, replacement.unwrap_or(instruction));
    }
}
