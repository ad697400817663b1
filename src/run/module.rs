//! One lowered shader of a pass, and what a run must know of it.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use crate::format::Registry;
use crate::gpu::{Adapter, Constants};
use crate::ir::{Stage, ValidShader};
use crate::passes::Settings;
use crate::passes::sanitize::rerun::{Doubts, ModuleChecks};
use crate::requirements::FULL_SUBGROUPS;
use crate::{Filter, Instrumented, Result, instrument};

#[derive(Clone)]
pub struct Module {
    pub lowered: Instrumented,
    pub entry: String,
    pub stage: Stage,
    /// Its invocations along each axis.
    pub grid: [u64; 3],
    /// Those that the user set.
    pub constants: Constants,
    pub filter: Filter,
    /// How many invocations the filter lets print.
    pub printers: u64,
    /// The format ids of its printf calls.
    pub message_ids: Vec<u32>,
    pub may_abort: bool,
    pub checks: Option<ModuleChecks>,
    /// None if it was lowered for its device, and has no checks to look closer with.
    pub source: Option<Source>,
}

/// All that went into a lowering.
#[derive(Clone)]
pub struct Source {
    /// With the formats of the modules before it.
    pub code: Arc<(ValidShader, Registry)>,
    /// They may hold a caller's closure, but are only ever cloned, so a `Job` stays unwind safe.
    pub settings: Arc<AssertUnwindSafe<Settings>>,
}

impl Module {
    /// The module lowered again, if the device has other quirks than it was lowered for.
    pub fn for_device(&self, adapter: &Adapter) -> Result<Option<Self>> {
        self.lower_again(|settings| {
            let has_other_quirks = settings.quirks != adapter.quirks;
            settings.quirks = adapter.quirks;
            settings.shared_memory_limit.get_or_insert(adapter.limits.max_compute_shared_memory_size);
            has_other_quirks
        })
    }

    /// The module lowered again, if that would settle the doubts of its checks.
    pub fn look_closer(&self, doubts: Doubts) -> Result<Option<Self>> {
        self.lower_again(|settings| {
            self.checks.as_ref().is_some_and(|checks| checks.look_closer(doubts, &mut settings.sanitize))
        })
    }

    /// If `change` says that it has changed the settings. The messages keep their ids.
    fn lower_again(&self, change: impl FnOnce(&mut Settings) -> bool) -> Result<Option<Self>> {
        let Some(Source { code, settings }) = &self.source else { return Ok(None) };
        let mut settings = Settings::clone(settings);
        if !change(&mut settings) {
            return Ok(None);
        }
        let (shader, mut formats) = (code.0.clone(), code.1.clone());
        let (mut lowered, products) = instrument::lower(shader, &settings, &mut formats)?;
        lowered.requirements.include(&self.lowered.requirements);
        let source = Source { code: code.clone(), settings: Arc::new(AssertUnwindSafe(settings)) };
        let checks = products.sanitized.map(ModuleChecks::new);
        Ok(Some(Self { lowered, checks, source: Some(source), ..self.clone() }))
    }

    pub fn needs_full_subgroups(&self) -> bool {
        self.lowered.requirements.features.contains(FULL_SUBGROUPS)
    }

    pub fn has_events(&self) -> bool {
        self.checks.as_ref().is_some_and(ModuleChecks::has_events)
    }
}
