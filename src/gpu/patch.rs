//! Changes a scalar or an address between two passes.

use std::sync::Arc;

use ash::vk;

use super::memory::{Buffer, Home};
use super::resources::Resource;
use super::{Context, Patch, PatchValue};
use crate::Result;

const WORD_BYTES: u64 = 4;

impl Patch {
    /// `resource` gives what stands in a blob's place.
    pub(super) fn bytes<'a>(self, resource: impl Fn(usize) -> &'a Resource) -> Vec<u8> {
        match self.value {
            PatchValue::Bits { bits, bytes } => bits.to_le_bytes()[..bytes as usize].to_vec(),
            PatchValue::AddressOf(blob) => resource(blob).address().unwrap_or(0).to_le_bytes().to_vec(),
        }
    }
}

/// A command updates only whole words, so anything less is copied from here.
pub struct Relay(Buffer);

impl Relay {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        Buffer::new(context, 2 * WORD_BYTES, vk::BufferUsageFlags::empty(), Home::Device).map(Self)
    }

    pub fn is_needed(offset: u64, bytes: &[u8]) -> bool {
        !offset.is_multiple_of(WORD_BYTES) || !(bytes.len() as u64).is_multiple_of(WORD_BYTES)
    }

    /// # Safety
    /// `commands` is recording, outside a render pass, and `bytes`, at most 8, fit `buffer` at `offset`.
    pub unsafe fn record(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        (buffer, offset): (vk::Buffer, u64),
        bytes: &[u8],
        barrier: impl Fn(),
    ) {
        let mut words = [0; 2 * WORD_BYTES as usize];
        words[..bytes.len()].copy_from_slice(bytes);
        let copy = vk::BufferCopy::default().dst_offset(offset).size(bytes.len() as u64);
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_update_buffer(commands, self.0.raw(), 0, &words);
            barrier();
            device.cmd_copy_buffer(commands, self.0.raw(), buffer, &[copy]);
            barrier();
        }
    }
}
