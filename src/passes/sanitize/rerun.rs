//! What a module keeps of its checks: the catalog, and which sites another run would have to report.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Catalog;
use super::pass::{ReportBufferConstants, Reporting, Sanitized, are_few};

#[derive(Clone)]
pub struct ModuleChecks {
    pub catalog: Arc<Catalog>,
    pub reporting: Reporting,
    constants: Option<ReportBufferConstants>,
}

/// What a run has left open about one module.
#[derive(Default)]
pub struct RerunRequest {
    /// The sites that must report in full before they can be judged.
    pub suspects: FxHashSet<u32>,
    /// An invocation leaves its suspects when it ends, and some did not.
    pub may_lack_suspects: bool,
}

impl ModuleChecks {
    pub fn new(Sanitized { catalog, reporting, constants, .. }: Sanitized) -> Self {
        Self { catalog: Arc::new(catalog), reporting, constants }
    }

    /// Whether its invocations list events, for which it must run a batch at a time.
    pub fn has_events(&self) -> bool {
        // Where memory is watched, each lists at least its end.
        !self.catalog.events.is_empty() || !self.catalog.spaces.is_empty()
    }

    pub fn reports_every_site(&self) -> bool {
        self.reporting == Reporting::Every
    }

    pub fn specialization(&self, report_buffer_address: u64, buffer_count: u32) -> Vec<(u32, u32)> {
        let Some(ids) = self.constants else { return Vec::new() };
        vec![
            (ids.address_low, report_buffer_address as u32),
            (ids.address_high, (report_buffer_address >> 32) as u32),
            (ids.buffer_count, buffer_count),
        ]
    }

    /// Which sites must report in the next run. No run is needed unless that is other than [`Self::reporting`].
    pub fn next_reporting(&self, rerun: RerunRequest) -> Reporting {
        match &self.reporting {
            Reporting::Only { .. } if rerun.may_lack_suspects => Reporting::Every,
            Reporting::Only { sites, confirms } if !rerun.suspects.is_empty() => {
                let suspects = rerun.suspects.iter().map(|&site| &self.catalog.sites[site as usize]);
                match (sites.is_empty(), *confirms || are_few(suspects)) {
                    (true, true) => Reporting::Only { sites: rerun.suspects, confirms: *confirms },
                    (true, false) => Reporting::Only { sites: FxHashSet::default(), confirms: true },
                    // A short loop is suspected, or it has gone another way than the last time.
                    (false, _) => Reporting::Every,
                }
            }
            settled => settled.clone(),
        }
    }
}
