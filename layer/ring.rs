//! A device's ring, and the connection over which the parent reads it.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use crate::copier::Copier;
use crate::mapping::Mapping;
use crate::memory::{Buffer, Maker};
use crate::parent::Connection;
use crate::wire::{Kind, OnAbort, Setup};
use crate::{layout, lock};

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
    copier: Option<Copier>,
    /// None once the parent is gone.
    connection: Mutex<Option<Connection>>,
}

/// A word of a ring's header.
pub fn word(words: &[AtomicU32], offset: u32) -> &AtomicU32 {
    &words[offset as usize / size_of::<u32>()]
}

impl Ring {
    pub unsafe fn open(maker: &Maker) -> Result<Self, String> {
        let no_answer = || "vkprintf does not answer".to_owned();
        let mut connection = Connection::open().ok_or_else(no_answer)?;
        let reply = connection.ask(Kind::Device, &[maker.physical.name().as_bytes()]);
        let Setup { capacity, on_abort, ledger_bytes } =
            reply.as_deref().and_then(Setup::from_bytes).ok_or_else(no_answer)?;
        let file = connection.receive_descriptor().ok_or_else(no_answer)?;
        let bytes = layout::size(capacity) + ledger_bytes as usize;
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
                connection.ask(Kind::Copying, &[]);
                (buffer, Some(Copier::start(words, shared.clone(), capacity)))
            }
        };
        Ok(Self { on_abort, buffer, capacity, shared, copier, connection: Mutex::new(Some(connection)) })
    }

    pub fn address(&self) -> u64 {
        self.buffer.address
    }

    pub fn has_aborted(&self) -> bool {
        self.load(layout::ABORTED) != 0
    }

    /// Waits until the parent has printed what is whole by now. It never waits for the device.
    pub fn drain(&self) {
        self.copier.iter().for_each(Copier::copy_ledger);
        self.drain_past(0);
    }

    /// As [`Self::drain`], unless nearly all of the ring is free. The device then works while the parent prints.
    pub fn make_room(&self) {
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
        }
    }

    /// As [`Self::drain`], even if the ring is empty. Gives the first abort's message.
    pub fn drain_for_message(&self) -> Vec<u8> {
        let ask = || self.ask(Kind::Drain, &[]);
        match &self.copier {
            Some(copier) => copier.copy_all(ask),
            None => ask(),
        }
    }

    /// For a device that is idle, and about to be destroyed.
    pub unsafe fn close(&self, device: &ash::Device) {
        if let Some(copier) = &self.copier {
            self.drain_for_message();
            copier.stop();
        }
        self.ask(Kind::Close, &[]);
        self.buffer.destroy(device);
    }

    fn load(&self, offset: u32) -> u32 {
        let words = self.copier.as_ref().map_or(self.shared.words(), Copier::device_words);
        word(words, offset).load(Ordering::Acquire)
    }

    /// A request on the device's own connection. The reply is empty if the parent is gone.
    pub fn ask(&self, kind: Kind, parts: &[&[u8]]) -> Vec<u8> {
        let mut connection = lock(&self.connection);
        let reply = connection.as_mut().and_then(|connection| connection.ask(kind, parts));
        if reply.is_none() {
            *connection = None;
        }
        reply.unwrap_or_default()
    }
}
