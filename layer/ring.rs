//! A device's ring, and the connection over which the parent reads it.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use crate::connection::Connection;
use crate::copier::Copier;
use crate::mapping::Mapping;
use crate::memory::{Buffer, Maker};
use crate::parent::{self, Reporter};
use crate::wire::{Kind, OnAbort, Setup};
use crate::{at_exit, layout, lock};

/// A ring's address is compiled into shaders, so a steady one lets a CPU driver's cache work.
const FIRST_ADDRESS: u64 = 0x20_0000_0000;
const ADDRESS_STEP: u64 = 2 << 30;
const ADDRESSES: usize = 64;
static RINGS_MADE: AtomicUsize = AtomicUsize::new(0);

/// One part in this many may be unread at a submission.
const BACKLOG_SHARE: u32 = 128;

pub struct Ring {
    pub on_abort: OnAbort,
    pub buffer: Buffer,
    capacity: u32,
    /// What the parent sees.
    shared: Arc<Mapping>,
    /// Where the device could not import that.
    pub copier: Option<Copier>,
    /// The parent's number for it.
    id: u32,
    /// A forked child shares the connection, and must not speak on it.
    process: u32,
    /// None once the parent has stopped reading the ring.
    connection: Mutex<Option<Connection>>,
    reporter: Arc<Reporter>,
}

/// A word of a ring's header.
pub fn word(words: &[AtomicU32], offset: u32) -> &AtomicU32 {
    &words[offset as usize / size_of::<u32>()]
}

impl Ring {
    pub unsafe fn open(maker: &Maker, reporter: Arc<Reporter>) -> Result<Self, String> {
        let mut connection =
            parent::connect().map_err(|cause| format!("the program cannot reach vkprintf: {cause}"))?;
        let reply = connection.ask(Kind::Device, &[maker.physical.name().as_bytes()]);
        let reply = reply.map_err(|cause| format!("vkprintf gave it no ring: {cause}"))?;
        let Setup { id, capacity, on_abort, report_buffer_bytes } =
            Setup::from_bytes(&reply).ok_or("vkprintf's answer is malformed")?;
        let file = connection.receive_descriptor();
        let file = file.map_err(|cause| format!("the program cannot receive its ring: {cause}"))?;
        let bytes = layout::size(capacity) + report_buffer_bytes as usize;
        let hint =
            FIRST_ADDRESS + ADDRESS_STEP * (RINGS_MADE.fetch_add(1, Ordering::Relaxed) % ADDRESSES) as u64;
        let shared = Mapping::new(file, bytes, usize::try_from(hint).unwrap_or(0));
        let shared = Arc::new(shared.map_err(|cause| format!("its ring cannot be mapped: {cause}"))?);

        let (buffer, copier) = match maker.import(shared.words()) {
            Ok(buffer) => (buffer, None),
            Err(_) => {
                let (buffer, words) = maker.mapped(bytes).map_err(|failure| {
                    format!(
                        "a ring of {capacity} bytes cannot be allocated (VkResult {}); lower --buffer-size",
                        failure.as_raw()
                    )
                })?;
                at_exit::register();
                (buffer, Some(Copier::start(words, shared.clone(), capacity)))
            }
        };
        let (process, connection) = (std::process::id(), Mutex::new(Some(connection)));
        Ok(Self { on_abort, buffer, capacity, shared, copier, id, process, connection, reporter })
    }

    pub fn address(&self) -> u64 {
        self.buffer.address
    }

    pub fn has_aborted(&self) -> bool {
        self.load(layout::ABORTED) != 0
    }

    /// Waits until the parent has printed what is whole by now. It never waits for the device.
    pub fn drain(&self) {
        self.copier.iter().for_each(Copier::copy_report_buffer);
        self.drain_past(0);
    }

    /// As [`Self::drain`], unless nearly all of the ring is free. The device then works while the parent prints.
    pub fn before_submission(&self) {
        self.drain_past(self.capacity / BACKLOG_SHARE);
    }

    fn drain_past(&self, backlog: u32) {
        let printed = word(self.shared.words(), layout::PRINTED).load(Ordering::Acquire);
        let head = self.load(layout::HEAD);
        let (is_behind, has_aborted) = (head.wrapping_sub(printed) > backlog, self.has_aborted());
        if is_behind && !has_aborted && self.copier.is_none() {
            self.ask(Kind::Drain, &[&head.to_ne_bytes()]);
        } else if is_behind || (has_aborted && self.on_abort == OnAbort::Stop) {
            self.drain_for_message();
        } else if let Some(copier) = &self.copier {
            // The parent has caught up, but the device may not have heard of it yet.
            copier.pass_on_room();
        }
    }

    /// As [`Self::drain`], even if the ring is empty. Gives the first abort's message.
    pub fn drain_for_message(&self) -> Vec<u8> {
        self.drain_all().unwrap_or_default()
    }

    fn drain_all(&self) -> Option<Vec<u8>> {
        let ask = || self.ask(Kind::Drain, &[]);
        match &self.copier {
            Some(copier) => copier.copy_all(ask),
            None => ask(),
        }
    }

    /// For a device that the driver has lost, whose head may be stale.
    pub fn drain_after_loss(&self) {
        self.copier.iter().for_each(Copier::copy_the_rest);
        self.drain_all();
    }

    /// For when the device or the program is at its end. From then on only the program's waits copy.
    pub fn stop_copying(&self) {
        if let Some(copier) = &self.copier {
            copier.stop();
            copier.copy_the_rest();
        }
    }

    /// For a device that is idle, and about to be destroyed.
    pub unsafe fn close(&self, device: &ash::Device) {
        self.stop_copying();
        self.ask(Kind::Close, &[]);
        self.buffer.destroy(device);
    }

    fn load(&self, offset: u32) -> u32 {
        let words = self.copier.as_ref().map_or(self.shared.words(), Copier::device_words);
        word(words, offset).load(Ordering::Acquire)
    }

    /// A request on the device's own connection. None if it gets no answer.
    pub fn ask(&self, kind: Kind, parts: &[&[u8]]) -> Option<Vec<u8>> {
        if std::process::id() != self.process {
            return None;
        }
        let mut slot = lock(&self.connection);
        let connection = slot.as_mut()?;
        let reply = if connection.is_open() {
            connection.ask(kind, parts)
        } else {
            // While this fails nothing is lost: the parent reads the ring unasked, and counts what is dropped.
            *connection = parent::connect().ok()?;
            connection.ask(Kind::Resume, &[&self.id.to_ne_bytes()]).and_then(|_| connection.ask(kind, parts))
        };
        if let Err(cause) = &reply {
            *slot = None;
            self.reporter.report(&format!("a device's later messages are lost with its connection: {cause}"));
        }
        reply.ok()
    }
}
