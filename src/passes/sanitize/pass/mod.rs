//! Makes a shader check itself.
//!
//! One [sweep] hands each of the author's instructions to the checks in turn. Every result keeps its id
//! and, while nothing is at fault, its value.

mod bounds;
mod checked;
mod code;
mod deferred;
mod direct_calls;
mod events;
mod exits;
mod flush_points;
mod formula;
mod held;
mod images;
mod incoming;
mod loops;
mod matrices;
mod message_builder;
mod nan;
mod origins;
mod places;
mod portable;
mod ranges;
mod references;
mod report_buffer;
mod reporter;
mod reports;
mod scene;
mod shadows;
mod shared_fill;
mod short_loops;
mod signs;
mod special_values;
mod spots;
mod subgroups;
mod suspects;
mod sweep;
#[cfg(all(test, feature = "frontend"))]
mod tests;
mod texels;
mod undefined;
mod uses;
mod values;
mod workgroup;

use rustc_hash::FxHashSet;

use super::catalog::Site;
use super::{Allow, Catalog, Checks, layout};
use crate::Result;
use crate::diagnostic::ensure;
use crate::ir::{Shader, Stage};
use crate::passes::channel::tool_memory::{Tool, ToolMemory};
use crate::passes::module_names::ModuleNames;
use crate::passes::{Context, Progress, Settings};
use checked::Checked;
pub use report_buffer::ReportBufferConstants;
use spots::Sources;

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
    /// Whether to keep each finding's [spread](super::spread).
    pub marks_invocations: bool,
    pub stages_with_ballots: Vec<Stage>,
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
    /// Every site, unless that would be slow on the driver. A fault may not come twice.
    FirstRun,
    /// If it `confirms`, a site that only passes a NaN on is no suspect, which takes longer to compile.
    Only { sites: FxHashSet<u32>, confirms: bool },
}

impl Reporting {
    pub fn of_none() -> Self {
        Self::Only { sites: FxHashSet::default(), confirms: false }
    }

    /// For a first run. To follow a value from a short loop would slow that loop down by half.
    fn on_a_cpu(census: &[Site]) -> Self {
        if !are_few(census) {
            return Self::of_none();
        }
        let sites: FxHashSet<u32> =
            census.iter().zip(0..).filter(|(site, _)| !site.is_hot).map(|(_, number)| number).collect();
        if census.iter().any(|site| site.is_hot) {
            Self::Only { sites, confirms: false }
        } else {
            Self::Every
        }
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
    pub marks: Option<ToolMemory>,
}

pub fn is_on(settings: &Settings) -> bool {
    !settings.sanitize.checks.is_empty()
}

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let asked = &context.settings.sanitize;
    let sources = Sources::read(shader, context.settings)?;
    // The sweep that reports nothing is also the census of the sites, which any other needs.
    let mut checked = Checked::new(shader, context, &sources, Reporting::of_none(), &[])?;
    let census = &checked.sanitized.catalog.sites;
    let sites = census.len();
    let reporting = match &asked.reporting {
        Reporting::FirstRun if context.settings.quirks.compiles_reports_slowly => Reporting::on_a_cpu(census),
        Reporting::FirstRun => Reporting::Every,
        chosen => chosen.clone(),
    };
    if reporting != Reporting::of_none() {
        checked = Checked::new(shader, context, &sources, reporting, census)?;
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
    context.products.tool_memories.extend(checked.sanitized.marks.map(|memory| (Tool::Marks, memory)));
    context.products.sanitized = Some(checked.sanitized);
    Ok(true)
}
