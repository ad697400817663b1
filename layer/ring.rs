//! A device's ring, and the connection over which the parent reads it.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use crate::connection::Connection;
use crate::copier::Copier;
use crate::mapping::Mapping;
use crate::memory::{Buffer, Maker};
use crate::parent::{self, Reporter};
use crate::sharing::{self, SharedRing};
use crate::vulkan::codec::Codec;
use crate::wire::{Duties, Kind, OnAbort, Setup};
use crate::{layout, lock};

/// One part in this many may be unread at a submission.
const BACKLOG_SHARE: u32 = 128;

pub struct Ring {
    pub on_abort: OnAbort,
    pub duties: Duties,
    pub buffer: Buffer,
    capacity: u32,
    /// What the parent sees.
    shared: Arc<Mapping>,
    /// Where the device cannot write to that.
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
        let (SharedRing { connection, setup, mapping }, buffer, copier) = sharing::open(maker)?;
        let Setup { id, capacity, on_abort, duties, .. } = setup;
        let (process, connection) = (std::process::id(), Mutex::new(Some(connection)));
        Ok(Self {
            on_abort,
            duties,
            buffer,
            capacity,
            shared: mapping,
            copier,
            id,
            process,
            connection,
            reporter,
        })
    }

    pub fn address(&self) -> u64 {
        self.buffer.address
    }

    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    /// Waits until the parent has told the findings of these submissions, and written their captures.
    pub fn tell_of_finished(&self, submissions: &Vec<u64>) {
        if self.copier.is_some() {
            self.drain();
        }
        self.ask(Kind::Finished, &[&submissions.to_bytes()]);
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
        word(self.device_words(), offset).load(Ordering::Acquire)
    }

    /// For a word that only shaders read.
    pub fn store(&self, offset: u32, value: u32) {
        word(self.device_words(), offset).store(value, Ordering::Release);
    }

    fn device_words(&self) -> &[AtomicU32] {
        self.copier.as_ref().map_or(self.shared.words(), Copier::device_words)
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
