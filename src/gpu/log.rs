//! The log's memory, which the host can read even while a hung shader is writing to it.
//!
//! On lavapipe it is anonymous pages, which are zero already and cost nothing until written. Of a GPU's
//! host-visible memory it takes the first kind that has room and working atomics: the device's own and uncached
//! by it, coherent and cached by the host, coherent, or any.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::vk;

use super::memory::{Buffer, Home};
use super::{Context, StepParameters, host_pages};
use crate::Result;
use crate::buffer::{control_block, layout};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogMemory {
    /// Readable after a hang, but on a discrete GPU each atomic crosses the bus.
    Host,
    /// Copied to the host after the dispatch, so only for one that is known to end.
    Device,
}

pub struct LogBuffer {
    host: Buffer,
    on_device: Option<Buffer>,
    /// Of the log. The control block takes the rest of either buffer.
    size: usize,
    /// Set while the device may be writing, which after a hang is for ever.
    pub(super) in_use: bool,
    /// What the log holds, less its unused room, where the host reads its memory slowly.
    cached_copy: Option<Vec<u8>>,
}

impl LogBuffer {
    /// Its control block has room for so many `claims`.
    pub fn new(context: &Arc<Context>, capacity: u32, claims: u64, memory: LogMemory) -> Result<Self> {
        let (size, usage) = (layout::size_for_capacity(capacity), vk::BufferUsageFlags::STORAGE_BUFFER);
        let control_block_bytes = u64::from(control_block::CLAIMS) + control_block::claim_bytes(claims);
        let buffer_at = |home: Home| Buffer::new(context, size + control_block_bytes, usage, home);
        let home = if memory == LogMemory::Host { Home::Uncached } else { Home::Host };
        let host = home.unless_in_pages(context, Some(host_pages::FOR_THE_LOG), buffer_at)?;
        let on_device = (memory == LogMemory::Device).then(|| buffer_at(Home::Device)).transpose()?;
        Self::of_buffers(host, on_device, size)
    }

    /// For no vertices, and for the host to see.
    pub(super) fn at_home(context: &Arc<Context>, capacity: u32, home: Home) -> Result<Self> {
        let (size, usage) = (layout::size_for_capacity(capacity), vk::BufferUsageFlags::STORAGE_BUFFER);
        Self::of_buffers(
            Buffer::new(context, size + u64::from(control_block::CLAIMS), usage, home)?,
            None,
            size,
        )
    }

    fn of_buffers(mut host: Buffer, on_device: Option<Buffer>, size: u64) -> Result<Self> {
        let is_clear = host.host().starts_as_zeros() || on_device.is_some();
        // SAFETY: the device has not seen the buffer yet.
        let (bytes, control_block) = unsafe { host.bytes_mut() }.split_at_mut(size as usize);
        control_block[..control_block::CLAIMS as usize].fill(0);
        if is_clear {
            layout::prepare_zeroed(bytes)
        } else {
            layout::reset(bytes)
        }
        host.host().flush()?;
        Ok(Self { host, on_device, size: size as usize, in_use: false, cached_copy: None })
    }

    pub fn address(&self) -> u64 {
        self.on_device.as_ref().unwrap_or(&self.host).address
    }

    pub fn size(&self) -> u32 {
        self.size as u32
    }

    pub fn capacity(&self) -> u32 {
        self.size() - layout::TRAILER_BYTES
    }

    /// Makes it as new, between two submissions that have ended.
    pub fn empty(&mut self) -> Result<()> {
        self.host.host().invalidate()?;
        (self.in_use, self.cached_copy) = (false, None);
        // SAFETY: the device is done with it.
        layout::reset_used(&mut unsafe { self.host.bytes_mut() }[..self.size]);
        self.host.host().flush()
    }

    /// Call it when a submission has ended, to read its [`Self::bytes`].
    pub fn finish(&mut self) -> Result<()> {
        self.cached_copy = None;
        self.host.host().invalidate()?;
        self.in_use = false;
        // Decoding reads each record several times.
        self.cached_copy =
            self.bytes().filter(|_| !self.host.host().is_cached_by_host()).map(layout::without_unused_room);
        Ok(())
    }

    /// The log, once the dispatch has ended.
    pub fn bytes(&self) -> Option<&[u8]> {
        // SAFETY: the device is done with it.
        self.cached_copy
            .as_deref()
            .or_else(|| (!self.in_use).then(|| &unsafe { self.host.bytes() }[..self.size]))
    }

    /// For a log in the device's own memory, false until the run has ended.
    pub fn has_aborted(&self) -> bool {
        self.word(layout::ABORTED as usize) != 0
    }

    /// What the shaders have left at an offset of the control block. As [`Self::has_aborted`], it may be late.
    pub fn report(&self, offset: u32) -> u32 {
        self.word(self.size + offset as usize)
    }

    pub fn has_cut_loops(&self) -> bool {
        self.report(control_block::CUT_LOOPS) != 0
    }

    /// The bytes that the header and the records have asked for, which may be past the capacity.
    pub fn reserved(&self) -> u32 {
        self.word(layout::SIZE as usize)
    }

    /// The step and the pass that the device has last been seen to start.
    pub fn announced(&self) -> (u32, u32) {
        (
            self.word(self.size + control_block::STEP as usize),
            self.word(self.size + control_block::PASS as usize),
        )
    }

    pub(super) fn word(&self, offset: usize) -> u32 {
        self.live_words_and_control_block()[offset / 4].load(Ordering::Acquire)
    }

    /// The log as words that the device may be changing. None if only the device can read them.
    pub fn live_words(&self) -> Option<&[AtomicU32]> {
        self.on_device.is_none().then(|| &self.live_words_and_control_block()[..self.size / 4])
    }

    fn live_words_and_control_block(&self) -> &[AtomicU32] {
        // On a lost device this may fail, and what the host has is then all that there is.
        _ = self.host.host().invalidate();
        // SAFETY: the mapping is aligned and covers the buffer, and atomics tolerate other writers.
        unsafe { std::slice::from_raw_parts(self.host.mapped().as_ptr().cast(), self.host.size as usize / 4) }
    }

    /// Whether a hang may leave some of a shader's stores in the device's caches.
    pub fn may_hold_stores_back(&self) -> bool {
        self.host.host().is_cached_by_device()
    }

    /// Raises the abort flag, which ends the waiting loops of a shader that tests it.
    pub fn request_abort(&self) {
        if let Some(words) = self.live_words() {
            words[layout::ABORTED as usize / 4].store(1, Ordering::Release);
            _ = self.host.host().flush();
        }
    }

    /// # Safety
    /// `commands` is recording, outside a render pass.
    pub(super) unsafe fn record_reset(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        let (buffer, start) = (self.on_device.as_ref().unwrap_or(&self.host).raw(), self.size as u64);
        // SAFETY: the caller's promise; the control block follows the log.
        unsafe { device.cmd_fill_buffer(commands, buffer, start, control_block::REPORTS_END.into(), 0) };
        let Some(log) = &self.on_device else { return };
        let marker = self.size as u64 - 4;
        for (offset, size, word) in
            [(0, 4, layout::HEADER_BYTES), (4, marker - 4, 0), (marker, 4, layout::MARKER_VALUE)]
        {
            // SAFETY: the caller's promise; the ranges are inside the buffer and apart.
            unsafe { device.cmd_fill_buffer(commands, log.raw(), offset, size, word) };
        }
    }

    /// # Safety
    /// `commands` is recording, outside a render pass, and the words are as many as the control block has for filters.
    pub(super) unsafe fn record_filters(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        words: &[u32],
    ) {
        let (buffer, start) = (self.on_device.as_ref().unwrap_or(&self.host).raw(), self.size as u64);
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_update_buffer(
                commands,
                buffer,
                start + u64::from(control_block::CHOSEN_STEPS),
                bytemuck::cast_slice(words),
            )
        };
    }

    /// Announces a pass, and takes back the `claims` of the vertices that it draws.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, and the control block has room for the claims.
    pub(super) unsafe fn record_control_block(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        parameters: &StepParameters,
        claims: Option<u32>,
    ) {
        let (buffer, start) = (self.on_device.as_ref().unwrap_or(&self.host).raw(), self.size as u64);
        // SAFETY: the caller's promise.
        unsafe {
            if parameters.announces {
                let words = [parameters.step, parameters.pass as u32];
                device.cmd_update_buffer(
                    commands,
                    buffer,
                    start + u64::from(control_block::STEP),
                    bytemuck::bytes_of(&words),
                );
            }
            if let Some(claims) = claims {
                let bytes = control_block::claim_bytes(claims.into());
                device.cmd_fill_buffer(commands, buffer, start + u64::from(control_block::CLAIMS), bytes, 0);
            }
        }
    }

    /// # Safety
    /// `commands` is recording, outside a render pass.
    pub(super) unsafe fn record_download(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        if let Some(log) = &self.on_device {
            // SAFETY: the caller's promise; both buffers have the log and the control block.
            unsafe {
                device.cmd_copy_buffer(
                    commands,
                    log.raw(),
                    self.host.raw(),
                    &[vk::BufferCopy::default()
                        .size(self.size as u64 + u64::from(control_block::REPORTS_END))],
                )
            };
        }
    }
}
