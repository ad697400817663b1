//! How the parent comes to see a device's ring. Of three ways, the first that works is taken.
//!
//! 1. The device imports the parent's pages. amdgpu refuses them, since they are a file's.
//! 2. The parent maps the device's memory, as a dma-buf.
//! 3. A thread copies the one to the other, and what it has not copied ends with the program.

use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use crate::connection::Connection;
use crate::copier::Copier;
use crate::mapping::Mapping;
use crate::memory::{Buffer, Maker};
use crate::vulkan::codec::Codec;
use crate::wire::{Kind, Setup};
use crate::{at_exit, layout, parent};

/// A ring's address is compiled into shaders, so a steady one lets a CPU driver's cache work.
const FIRST_ADDRESS: u64 = 0x20_0000_0000;
const ADDRESS_STEP: u64 = 2 << 30;
const ADDRESSES: usize = 64;
static RINGS_MADE: AtomicUsize = AtomicUsize::new(0);

/// A ring that the parent reads.
pub struct SharedRing {
    pub connection: Connection,
    pub setup: Setup,
    pub mapping: Arc<Mapping>,
}

/// With the buffer that shaders write to.
pub unsafe fn open(maker: &Maker) -> Result<(SharedRing, Buffer, Option<Copier>), String> {
    let mut parents = ask_for_a_ring(maker)?;
    if let Ok(buffer) = maker.import(parents.mapping.words()) {
        return Ok((parents, buffer, None));
    }
    let (bytes, capacity) = (size_of_val(parents.mapping.words()), parents.setup.capacity);
    if let Ok((buffer, words, file)) = maker.export(bytes) {
        if let Some(exported) = offer_a_ring(maker, words, file) {
            _ = parents.connection.ask(Kind::Close, &[]);
            return Ok((exported, buffer, None));
        }
        buffer.destroy(maker.device);
    }
    let (buffer, words) = maker.mapped(bytes).map_err(|failure| {
        format!(
            "a ring of {capacity} bytes cannot be allocated (VkResult {}); lower --buffer-size",
            failure.as_raw()
        )
    })?;
    at_exit::register();
    let copier = Copier::start(words, parents.mapping.clone(), &parents.setup);
    Ok((parents, buffer, Some(copier)))
}

fn ask_for_a_ring(maker: &Maker) -> Result<SharedRing, String> {
    let mut connection =
        parent::connect().map_err(|cause| format!("the program cannot reach vkprintf: {cause}"))?;
    let reply = connection.ask(Kind::Device, &[maker.physical.name().as_bytes()]);
    let reply = reply.map_err(|cause| format!("vkprintf gave it no ring: {cause}"))?;
    let setup = Setup::from_bytes(&reply).ok_or("vkprintf's answer is malformed")?;
    let file = connection.receive_descriptor();
    let file = file.map_err(|cause| format!("the program cannot receive its ring: {cause}"))?;
    let bytes = layout::size(setup.capacity) + (setup.report_buffer_bytes + setup.counter_bytes) as usize;
    let hint = FIRST_ADDRESS + ADDRESS_STEP * (RINGS_MADE.fetch_add(1, Ordering::Relaxed) % ADDRESSES) as u64;
    let mapping = Mapping::new(file, bytes, usize::try_from(hint).unwrap_or(0));
    let mapping = Arc::new(mapping.map_err(|cause| format!("its ring cannot be mapped: {cause}"))?);
    Ok(SharedRing { connection, setup, mapping })
}

/// `words` are the driver's own mapping of `file`. Vulkan does not promise that anyone else can map it.
fn offer_a_ring(maker: &Maker, words: &[AtomicU32], file: OwnedFd) -> Option<SharedRing> {
    let mapping = Mapping::new(&file, size_of_val(words), 0).ok();
    let mapping = mapping.filter(|mapping| is_one_word(&words[0], &mapping.words()[0]))?;
    let mut connection = parent::connect().ok()?;
    let reply = connection.ask_with(Kind::ExportedDevice, &[maker.physical.name().as_bytes()], file).ok()?;
    Some(SharedRing { connection, setup: Setup::from_bytes(&reply)?, mapping: Arc::new(mapping) })
}

/// Leaves it zero.
fn is_one_word(written: &AtomicU32, read: &AtomicU32) -> bool {
    [layout::MIXER, 0].map(|value| {
        written.store(value, Ordering::SeqCst);
        read.load(Ordering::SeqCst) == value
    }) == [true; 2]
}
