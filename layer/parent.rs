//! The socket to `vkprintf exec`. Any failure means that the parent is gone, and the program runs on.

use std::ffi::OsString;
use std::io::{self, IoSliceMut, Write};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::sync::LazyLock;

use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendFlags};

use crate::wire::{self, Kind};

/// Read once, since the program may change its environment.
static SOCKET: LazyLock<Option<OsString>> = LazyLock::new(|| std::env::var_os(wire::SOCKET_VARIABLE));

pub struct Connection {
    stream: UnixStream,
    /// A forked child shares the stream, and must not speak on it.
    process: u32,
}

impl Connection {
    pub fn open() -> Option<Self> {
        let path = SOCKET.as_ref()?;
        let connect = || UnixStream::connect(path);
        let is_interrupted = |tried: &io::Result<UnixStream>| matches!(tried, Err(cause) if cause.kind() == io::ErrorKind::Interrupted);
        let stream = std::iter::repeat_with(connect).find(|tried| !is_interrupted(tried))?.ok()?;
        Some(Self { stream, process: std::process::id() })
    }

    /// Sends a request, and waits for its reply.
    pub fn ask(&mut self, kind: Kind, parts: &[&[u8]]) -> Option<Vec<u8>> {
        if std::process::id() != self.process {
            return None;
        }
        wire::write_frame(self, kind, parts).ok()?;
        wire::read_frame(&mut self.stream).ok().map(|(_, reply)| reply)
    }

    pub fn receive_descriptor(&mut self) -> Option<OwnedFd> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let receive = || {
            rustix::net::recvmsg(
                &self.stream,
                &mut [IoSliceMut::new(&mut [0])],
                &mut control,
                RecvFlags::CMSG_CLOEXEC,
            )
        };
        rustix::io::retry_on_intr(receive).ok()?;
        let RecvAncillaryMessage::ScmRights(mut descriptors) = control.drain().next()? else { return None };
        descriptors.next()
    }
}

impl Write for Connection {
    /// A plain write to a parent that is gone would kill the program with `SIGPIPE`.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(rustix::net::send(&self.stream, bytes, SendFlags::NOSIGNAL)?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// One request on a connection of its own, so that no thread of the program waits for another's.
pub fn ask(kind: Kind, parts: &[&[u8]]) -> Option<Vec<u8>> {
    Connection::open()?.ask(kind, parts)
}

pub fn warn(text: &str) {
    if ask(Kind::Warning, &[text.as_bytes()]).is_none() {
        _ = writeln!(io::stderr(), "vkprintf: warning: {text}");
    }
}
