//! A socket to `vkprintf exec`, among descriptors that belong to the program.
//!
//! The program may close any descriptor, and its next file then takes that number. So the number is
//! used, and closed, only while it still stands for this socket.

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

use rustix::fs::{Stat, fstat};
use rustix::net::SendFlags;

use crate::descriptor;
use crate::wire::{self, Kind};

pub struct Connection {
    stream: ManuallyDrop<UnixStream>,
    identity: Stat,
}

impl Connection {
    pub fn open(socket: &Path) -> io::Result<Self> {
        let stream = loop {
            match UnixStream::connect(socket) {
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                tried => break tried?,
            }
        };
        Ok(Self { identity: fstat(&stream)?, stream: ManuallyDrop::new(stream) })
    }

    /// False once the program has closed the descriptor.
    pub fn is_open(&self) -> bool {
        let is_same = |now: Stat| (now.st_dev, now.st_ino) == (self.identity.st_dev, self.identity.st_ino);
        fstat(&*self.stream).is_ok_and(is_same)
    }

    /// Sends a request, and waits for its reply. A refusal is an error with the parent's reason.
    pub fn ask(&mut self, kind: Kind, parts: &[&[u8]]) -> io::Result<Vec<u8>> {
        wire::write_frame(self, kind, parts)?;
        self.reply()
    }

    /// As [`Self::ask`], for a request that a descriptor follows.
    pub fn ask_with(&mut self, kind: Kind, parts: &[&[u8]], file: OwnedFd) -> io::Result<Vec<u8>> {
        wire::write_frame(self, kind, parts)?;
        descriptor::send(&self.stream, file)?;
        self.reply()
    }

    fn reply(&mut self) -> io::Result<Vec<u8>> {
        match wire::read_frame(&mut *self.stream)? {
            (Kind::Refusal, reason) => Err(io::Error::other(String::from_utf8_lossy(&reason))),
            (_, reply) => Ok(reply),
        }
    }

    /// Ends it even if a forked child holds it too.
    pub fn shut_down(self) {
        if self.is_open() {
            _ = self.stream.shutdown(std::net::Shutdown::Both);
        }
    }

    pub fn receive_descriptor(&self) -> io::Result<OwnedFd> {
        descriptor::receive(&self.stream)
    }
}

impl Write for Connection {
    /// A plain write to a parent that is gone would kill the program with `SIGPIPE`.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(rustix::net::send(&*self.stream, bytes, SendFlags::NOSIGNAL)?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if self.is_open() {
            // SAFETY: the stream is dropped only here, and is not used again.
            unsafe { ManuallyDrop::drop(&mut self.stream) }
        }
    }
}
