//! What a module keeps of its checks: the catalog, and the means to lower it again for a closer look.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::format::Registry;
use crate::ir::ValidShader;
use crate::passes::Settings;
use crate::passes::sanitize::{LedgerConstants, Reporting, Sanitized, are_few};
use crate::sanitize::Catalog;
use crate::{Instrumented, Result, instrument};

#[derive(Clone)]
pub struct ModuleChecks {
    pub catalog: Arc<Catalog>,
    reporting: Reporting,
    may_unroll: bool,
    constants: Option<LedgerConstants>,
    source: Arc<Source>,
}

/// All that went into a lowering.
pub struct Source {
    pub shader: ValidShader,
    /// They may hold a caller's closure, but are only ever cloned, so a `Job` stays unwind safe.
    pub settings: AssertUnwindSafe<Settings>,
    pub formats: Registry,
}

/// What a run has left open about one module.
#[derive(Default)]
pub struct Doubts {
    /// The sites that must report in full before they can be judged.
    pub suspects: FxHashSet<u32>,
    /// An invocation leaves its suspects when it ends, and some did not.
    pub may_lack_suspects: bool,
    /// Unrolled, they might have been within the driver's budget.
    pub has_cut_loops: bool,
}

impl ModuleChecks {
    pub fn new(Sanitized { catalog, reporting, constants }: Sanitized, source: Arc<Source>) -> Self {
        Self { catalog: Arc::new(catalog), reporting, may_unroll: false, constants, source }
    }

    /// Whether its invocations list events, for which it must run a batch at a time.
    pub fn has_events(&self) -> bool {
        // Where memory is watched, each lists at least its end.
        !self.catalog.events.is_empty() || !self.catalog.spaces.is_empty()
    }

    pub fn reports_every_site(&self) -> bool {
        self.reporting == Reporting::Every
    }

    pub fn specialization(&self, ledger_address: u64, buffer_count: u32) -> Vec<(u32, u32)> {
        let Some(ids) = self.constants else { return Vec::new() };
        vec![
            (ids.address_low, ledger_address as u32),
            (ids.address_high, (ledger_address >> 32) as u32),
            (ids.buffer_count, buffer_count),
        ]
    }

    /// The module for another run, if one would settle the doubts. Its messages keep their ids.
    pub fn look_closer(&self, doubts: Doubts) -> Result<Option<(Instrumented, Option<Self>)>> {
        let reporting = match &self.reporting {
            Reporting::Only { .. } if doubts.may_lack_suspects => Reporting::Every,
            Reporting::Only { sites, confirms } if !doubts.suspects.is_empty() => {
                let suspects = doubts.suspects.iter().map(|&site| &self.catalog.sites[site as usize]);
                match (sites.is_empty(), *confirms || are_few(suspects)) {
                    (true, true) => Reporting::Only { sites: doubts.suspects, confirms: *confirms },
                    (true, false) => Reporting::Only { sites: FxHashSet::default(), confirms: true },
                    // It has gone another way than the last time.
                    (false, _) => Reporting::Every,
                }
            }
            settled => settled.clone(),
        };
        let may_unroll = self.may_unroll || doubts.has_cut_loops;
        if (&reporting, may_unroll) == (&self.reporting, self.may_unroll) {
            return Ok(None);
        }
        let mut settings = Settings::clone(&self.source.settings);
        (settings.sanitize.reporting, settings.sanitize.may_unroll) = (reporting, may_unroll);
        let (module, products) =
            instrument::lower(self.source.shader.clone(), &settings, &mut self.source.formats.clone())?;
        let checks = products
            .sanitized
            .map(|sanitized| Self { may_unroll, ..Self::new(sanitized, self.source.clone()) });
        Ok(Some((module, checks)))
    }
}
