//! One lowered shader of a pass, and what a run must know of it.

use super::checks::{Doubts, ModuleChecks};
use super::hazards::Hazards;
use crate::gpu::Constants;
use crate::ir::Stage;
use crate::requirements::FULL_SUBGROUPS;
use crate::{Filter, Instrumented, Result};

#[derive(Clone)]
pub struct Module {
    pub lowered: Instrumented,
    pub entry: String,
    pub stage: Stage,
    /// Its invocations along each axis.
    pub grid: [u64; 3],
    /// Those that the user set.
    pub constants: Constants,
    pub hazards: Hazards,
    pub filter: Filter,
    /// How many invocations the filter lets print.
    pub printers: u64,
    /// The format ids of its printf calls.
    pub message_ids: Vec<u32>,
    pub may_abort: bool,
    /// The `SpecId` of a boolean that makes it write its records with no fence.
    pub fence_switch: Option<u32>,
    pub checks: Option<ModuleChecks>,
}

impl Module {
    /// The module lowered again, if that would settle the doubts of its checks.
    pub fn look_closer(&self, doubts: Doubts) -> Result<Option<Self>> {
        let lowered = self.checks.as_ref().map(|checks| checks.look_closer(doubts)).transpose()?.flatten();
        Ok(lowered.map(|(lowered, checks)| {
            let mut closer = Self { checks, ..self.clone() };
            closer.lowered.spirv = lowered.spirv;
            closer
        }))
    }

    pub fn needs_full_subgroups(&self) -> bool {
        self.lowered.requirements.features.contains(FULL_SUBGROUPS)
    }

    pub fn has_events(&self) -> bool {
        self.checks.as_ref().is_some_and(ModuleChecks::has_events)
    }
}
