//! `vkprintf exec`, as the layer reaches it. Whatever fails here, the program runs on.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::connection::Connection;
use crate::mapping::Mapping;
use crate::wire::{self, Counter, Kind};

/// Read once, since the program may change its environment.
static SOCKET: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os(wire::SOCKET_VARIABLE).map(PathBuf::from));

fn socket() -> io::Result<&'static Path> {
    SOCKET.as_deref().ok_or(io::ErrorKind::NotFound.into())
}

pub fn connect() -> io::Result<Connection> {
    Connection::open(socket()?)
}

/// One request on a connection of its own, so that no thread of the program waits for another's.
pub fn ask(kind: Kind, parts: &[&[u8]]) -> io::Result<Vec<u8>> {
    connect()?.ask(kind, parts)
}

/// Runs a call that makes or destroys an instance or a device. The parent waits for it, however slow it is.
pub fn while_busy<T>(call: impl FnOnce() -> T) -> T {
    let told = connect().and_then(|mut connection| connection.ask(Kind::Busy, &[]).map(|_| connection));
    let result = call();
    told.into_iter().for_each(Connection::shut_down);
    result
}

pub fn warn(text: &str) {
    _ = ask(Kind::Warning, &[text.as_bytes()]);
}

/// Tells the parent that messages are lost. It works even once the program is out of descriptors, has
/// changed its user or has entered a sandbox, since the [mailbox](wire::MAILBOX) is mapped beforehand.
pub struct Reporter {
    mailbox: Mapping,
}

impl Reporter {
    pub fn open() -> io::Result<Self> {
        let file = File::options().read(true).write(true).open(socket()?.with_file_name(wire::MAILBOX))?;
        Ok(Self { mailbox: Mapping::new(file, wire::MAILBOX_BYTES, 0)? })
    }

    /// Adds to one of the counters that all the program's processes share, and gives its old value.
    pub fn count(&self, counter: Counter, amount: u64) -> u64 {
        // SAFETY: the mailbox starts with the counters, which are only ever reached as such.
        let counters: &[AtomicU64; wire::COUNTERS] = unsafe { &*self.mailbox.words().as_ptr().cast() };
        counters[counter as usize].fetch_add(amount, Ordering::Relaxed)
    }

    pub fn report(&self, cause: &str) {
        let [is_taken, text @ ..] = &self.mailbox.words()[2 * wire::COUNTERS..] else { return };
        if ask(Kind::Lost, &[cause.as_bytes()]).is_err() && is_taken.swap(1, Ordering::Relaxed) == 0 {
            let words = wire::words_of(&[cause.as_bytes(), &[0; 3]].concat());
            text.iter().zip(words).for_each(|(slot, word)| slot.store(word, Ordering::Relaxed));
        }
    }
}
