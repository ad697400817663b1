//! Memory that shaders reach by its address, and that the host reads and writes between submissions.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::vk;

use super::memory::{Buffer, Home};
use super::{Context, host_pages};
use crate::Result;

pub struct Scratch {
    buffer: Buffer,
    /// The words from here on have never been handed out, and hold whatever the driver left.
    cleared_words: usize,
    context: Arc<Context>,
}

impl Scratch {
    pub fn new(context: &Arc<Context>, size: u64) -> Result<Self> {
        let buffer_at = |home: Home| Buffer::new(context, size, vk::BufferUsageFlags::STORAGE_BUFFER, home);
        let buffer = Home::Shared.unless_in_pages(context, Some(host_pages::FOR_SCRATCH), buffer_at)?;
        let cleared_words = if buffer.host().starts_as_zeros() { usize::MAX } else { 0 };
        Ok(Self { buffer, cleared_words, context: context.clone() })
    }

    pub fn address(&self) -> u64 {
        self.buffer.address
    }

    pub fn capacity_in_words(&self) -> usize {
        self.buffer.size as usize / size_of::<u32>()
    }

    /// Its first words, which start as zeros. Call [`Self::flush`] after writing them.
    ///
    /// # Panics
    /// If the context is abandoned, so that a shader may be running still.
    pub fn words(&mut self, count: usize) -> &mut [u32] {
        assert!(!self.context.is_abandoned(), "the device may be using the scratch memory");
        // SAFETY: each submission ends before its call returns, or else abandons the context.
        let words: &mut [u32] = &mut bytemuck::cast_slice_mut(unsafe { self.buffer.bytes_mut() })[..count];
        words[self.cleared_words.min(count)..].fill(0);
        self.cleared_words = self.cleared_words.max(count);
        words
    }

    /// The words that have been handed out, which a hung shader may be changing.
    pub fn live_words(&self) -> &[AtomicU32] {
        let length = self.cleared_words.min(self.capacity_in_words());
        // SAFETY: the mapping is aligned and covers the buffer, and atomics tolerate other writers.
        unsafe { std::slice::from_raw_parts(self.buffer.mapped().as_ptr().cast(), length) }
    }

    /// A copy of its first words, for when the context is abandoned.
    pub fn snapshot(&self, count: usize) -> Vec<u32> {
        self.live_words()[..count].iter().map(|word| word.load(Ordering::Relaxed)).collect()
    }

    /// Shows the device what the host has written.
    pub fn flush(&self) -> Result<()> {
        self.buffer.host().flush()
    }

    /// Shows the host what the device has written. On a lost device, what the host has is all that there is.
    pub fn refresh(&self) {
        _ = self.buffer.host().invalidate();
    }
}
