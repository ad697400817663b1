//! What an attempt has left, whether it ran to its end or was stopped.

use super::checks::Checked;
use super::snapshot;
use crate::Error;
use crate::buffer::salvage::Salvage;
use crate::buffer::{self, layout};
use crate::gpu::{Download, LogBuffer};
use crate::run::Status;
use crate::run::compile::CompiledPlan;
use crate::run::overruns::Extents;
use crate::run::resolve::resolved::StepAndPass;

pub enum LogBytes {
    Mapped(Box<LogBuffer>),
    Salvaged(Salvage),
    #[cfg(feature = "cli")]
    Copied(Vec<u8>),
}

impl LogBytes {
    pub fn get(&self) -> &[u8] {
        match self {
            Self::Mapped(log) => log.bytes().unwrap_or_default(),
            Self::Salvaged(salvage) => &salvage.log,
            #[cfg(feature = "cli")]
            Self::Copied(log) => log,
        }
    }

    /// The bytes that were taken for messages which cannot be read.
    pub fn lost(&self) -> usize {
        if let Self::Salvaged(salvage) = self { salvage.lost_bytes } else { 0 }
    }
}

pub struct EndedAttempt {
    pub compiled: CompiledPlan,
    pub log: LogBytes,
    /// Each blob's bytes, or why the attempt did not end.
    pub downloads: Result<Vec<Download>, Status>,
    /// Why it was not repeated with a larger log, though it dropped messages.
    pub growth_error: Option<Error>,
    pub checked: Checked,
    /// The last that the device was seen to start.
    pub last_started: StepAndPass,
    /// Whether the driver ended a loop early.
    pub has_cut_loops: bool,
    /// How far the shaders went in each resource that was measured.
    pub extents: Vec<Extents>,
    /// Each memory that a buffer reference may point into, with its address.
    pub addresses: Vec<(usize, u64)>,
}

impl EndedAttempt {
    pub fn new(
        compiled: CompiledPlan,
        log: LogBuffer,
        downloads: Result<Vec<Download>, Status>,
        checked: Checked,
        addresses: Vec<(usize, u64)>,
    ) -> Self {
        let (step, pass) = log.announced();
        let last_started = compiled.plan.step_and_pass(step, pass);
        let (has_cut_loops, extents) = (log.has_cut_loops(), compiled.plan.overruns.extents(&log));
        let salvage = downloads.is_err().then(|| snapshot::take(&log, &compiled.writers())).flatten();
        let log = salvage.map_or_else(|| LogBytes::Mapped(log.into()), LogBytes::Salvaged);
        Self {
            compiled,
            log,
            downloads,
            growth_error: None,
            checked,
            last_started,
            has_cut_loops,
            extents,
            addresses,
        }
    }

    pub fn has_aborted(&self) -> bool {
        layout::word(self.log.get(), layout::ABORTED as usize) != 0
    }

    pub fn count_messages(&self) -> usize {
        buffer::decode_damaged(self.log.get(), self.compiled.formats()).0.messages().len()
    }
}
