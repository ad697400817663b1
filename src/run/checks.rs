//! What a step keeps of its checks: the catalog, and the means to lower it again for a closer look.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::format::Registry;
use crate::ir::ValidShader;
use crate::passes::Settings;
use crate::passes::sanitize::{LedgerConstants, Reporting, Sanitized};
use crate::sanitize::Catalog;
use crate::{Instrumented, Result, instrument};

#[derive(Clone)]
pub struct StepChecks {
    pub catalog: Arc<Catalog>,
    reporting: Reporting,
    constants: Option<LedgerConstants>,
    source: Arc<Source>,
}

/// All that went into a lowering.
pub struct Source {
    pub shader: ValidShader,
    pub settings: Settings,
    pub formats: Registry,
}

impl StepChecks {
    pub fn new(Sanitized { catalog, reporting, constants }: Sanitized, source: Arc<Source>) -> Self {
        Self { catalog: Arc::new(catalog), reporting, constants, source }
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

    /// The module in which these sites report in full: all of them if none is given, or if a closer look
    /// has been taken before. Its messages keep their ids.
    pub fn look_closer(&self, suspects: FxHashSet<u32>) -> Result<(Instrumented, Option<Self>)> {
        let is_first_look = matches!(&self.reporting, Reporting::Only(sites) if sites.is_empty());
        let mut settings = self.source.settings.clone();
        settings.sanitize.reporting =
            if is_first_look && !suspects.is_empty() { Reporting::Only(suspects) } else { Reporting::Every };
        let (module, products) =
            instrument::lower(self.source.shader.clone(), &settings, &mut self.source.formats.clone())?;
        Ok((module, products.sanitized.map(|sanitized| Self::new(sanitized, self.source.clone()))))
    }
}
