//! What lowering gives: a module for a driver, with or without a registry of its own.

use crate::format::{LogBinding, Registry};
use crate::{Diagnostic, Requirements};

/// A module whose printf and abort calls have become stores to a log.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lowered {
    /// The module, ready for a driver.
    pub spirv: Vec<u32>,
    /// What [`decode`](crate::buffer::decode) needs.
    pub formats: Registry,
    /// What the device must have and enable.
    pub requirements: Requirements,
    /// Mismatched formats, and stores that could not be traced.
    pub warnings: Vec<Diagnostic>,
}

impl Lowered {
    /// The id and 32-bit value of each specialization constant that gives the shader its log.
    /// There are none if the buffer has another place, or if nothing prints.
    pub fn specialization(&self, address: u64, size: u32) -> Vec<(u32, u32)> {
        specialization(self.formats.binding, address, size)
    }
}

/// As [`Lowered`], for a module whose formats are kept by an [`Instrumenter`](crate::Instrumenter).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instrumented {
    /// The module, ready for a driver.
    pub spirv: Vec<u32>,
    /// What the device must have and enable.
    pub requirements: Requirements,
    /// Mismatched formats, and stores that could not be traced.
    pub warnings: Vec<Diagnostic>,
    /// None if it writes no log.
    pub(super) binding: Option<LogBinding>,
}

impl Instrumented {
    /// As [`Lowered::specialization`]. The ids may differ from one module to the next.
    pub fn specialization(&self, address: u64, size: u32) -> Vec<(u32, u32)> {
        specialization(self.binding, address, size)
    }

    pub(crate) fn with_formats(self, formats: Registry) -> Lowered {
        Lowered { spirv: self.spirv, formats, requirements: self.requirements, warnings: self.warnings }
    }
}

fn specialization(binding: Option<LogBinding>, address: u64, size: u32) -> Vec<(u32, u32)> {
    let Some(LogBinding::SpecializationConstants { address_low_id, address_high_id, size_id }) = binding
    else {
        return Vec::new();
    };
    vec![(address_low_id, address as u32), (address_high_id, (address >> 32) as u32), (size_id, size)]
}
