//! Whether a pass may give a shader a few shared words of its own.

use std::fmt;

use super::Settings;
use crate::ir::analysis::{ConstantValues, usage};
use crate::ir::parts::Variable;
use crate::ir::{EntryPoint, Shader};
use crate::spirv::{Decoration, StorageClass};

/// Vulkan's least limit on shared memory. Devices exceed it in steps of 4 KiB.
const LEAST_LIMIT: u64 = 16 << 10;
const LIMIT_STEP: u64 = 4 << 10;
/// The words, and the padding that a driver may put beside them.
const ROOM: u64 = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    /// Blocks all overlap, and no plain variable may stand beside them.
    Blocks,
    Full,
}

/// It completes "the shader ...".
impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blocks => f.write_str("has its shared memory in blocks"),
            Self::Full => write!(f, "leaves under {ROOM} bytes of shared memory free"),
        }
    }
}

pub fn variables(shader: &Shader, entry: &EntryPoint) -> Vec<Variable> {
    let mut variables = usage::variables(shader, entry);
    variables.retain(|variable| variable.class == Some(StorageClass::Workgroup));
    variables
}

/// None if all these entry points have room.
pub fn obstacle(shader: &Shader, settings: &Settings, entries: &[EntryPoint]) -> Option<Obstacle> {
    let given = settings.pipeline.as_ref().map(|pipeline| pipeline.specialization.clone());
    let constants = ConstantValues::new(shader, &given.unwrap_or_default());
    let used: Vec<Vec<Variable>> = entries.iter().map(|entry| variables(shader, entry)).collect();
    let is_block =
        |one: &Variable| shader.annotations.has(shader.types().pointee_of(one.id), Decoration::Block);
    let is_full = |variables: &Vec<Variable>| {
        let bytes = usage::memory_size(shader, variables, StorageClass::Workgroup, &constants);
        !has_room(bytes, settings.shared_memory_limit)
    };
    if used.iter().flatten().any(is_block) {
        Some(Obstacle::Blocks)
    } else {
        used.iter().any(is_full).then_some(Obstacle::Full)
    }
}

/// With no limit known, it is any that a device is likely to have.
fn has_room(bytes: u64, limit: Option<u32>) -> bool {
    let likely_limit = || bytes.checked_next_multiple_of(LIMIT_STEP).unwrap_or(bytes).max(LEAST_LIMIT);
    bytes.saturating_add(ROOM) <= limit.map_or_else(likely_limit, u64::from)
}
