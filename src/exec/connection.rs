//! Answers one connection from the layer.

use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::{MemfdFlags, SealFlags};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags};
use rustix::process::PidfdFlags;

use super::Session;
use super::mapping::Mapping;
use super::watch::Watch;
use super::wire::{self, Kind, Setup, Target};
use crate::buffer::ring::{Reader, layout};

/// How long a ring goes unread: briefly after a message, and longer as it stays empty.
const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(8);
/// A device's requests are sent in one piece, so half of one must not hold up its ring.
const PATIENCE: Duration = Duration::from_secs(5);
/// Of a warning or a device's name.
const LONGEST_TEXT: usize = 1024;

/// A peer that goes away is a program that has ended. One that talks nonsense is reported.
pub fn serve(session: &Session, mut stream: UnixStream) {
    use io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
    match answer(session, &mut stream) {
        Err(cause) if !matches!(cause.kind(), BrokenPipe | ConnectionReset | UnexpectedEof) => {
            session.warn(format!("a connection from the layer was closed: {cause}"));
        }
        _ => {}
    }
}

fn answer(session: &Session, stream: &mut UnixStream) -> io::Result<()> {
    let (kind, bytes) = wire::read_frame(stream)?;
    let mut reply = Vec::new();
    match kind {
        Kind::Instance => session.lock_tally().instances += 1,
        Kind::Warning => session.warn(text(&bytes)),
        Kind::Module => reply = lower(session, &bytes)?,
        Kind::Device => return serve_device(session, stream, text(&bytes)),
        _ => return Err(unexpected(kind)),
    }
    wire::write_frame(stream, Kind::Reply, &[&reply])
}

fn lower(session: &Session, request: &[u8]) -> io::Result<Vec<u8>> {
    let (target, module) = request.split_at(request.len().min(Target::BYTES));
    let target = Target::from_bytes(target).ok_or_else(|| unexpected(Kind::Module))?;
    Ok(session.modules.answer(module, target, &*session.sink))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_TEXT)]).into_owned()
}

fn unexpected(kind: Kind) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("a frame of the kind {kind:?} is out of place"))
}

fn serve_device(session: &Session, stream: &mut UnixStream, name: String) -> io::Result<()> {
    let (ring_bytes, ledger_bytes) = (layout::size(session.capacity), session.ledger_bytes);
    let bytes = ring_bytes + ledger_bytes as usize;
    let file = sealed_memory(bytes).map_err(|cause| {
        io::Error::other(format!("a ring of {bytes} bytes cannot be made ({cause}); lower --buffer-size"))
    })?;
    let mapping = Mapping::new(&file, bytes, 0)?;
    let (ring, ledger) = mapping.words().split_at(ring_bytes / size_of::<u32>());
    let mut watch = Watch::open(session, Reader::new(ring, session.capacity), ledger, name);
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let setup = Setup { capacity: session.capacity, on_abort: session.on_abort, ledger_bytes };
    wire::write_frame(stream, Kind::Reply, &[&setup.to_bytes()])?;
    send_descriptor(stream, file)?;

    let was_closed = follow(session, stream, &mut watch);
    watch.finish(matches!(was_closed, Ok(true)));
    was_closed.and_then(|closed| if closed { wire::write_frame(stream, Kind::Reply, &[]) } else { Ok(()) })
}

/// Reads the ring between requests. Says whether the device was closed, rather than the session.
fn follow(session: &Session, stream: &mut UnixStream, watch: &mut Watch) -> io::Result<bool> {
    let (mut pause, process) = (SHORTEST_PAUSE, process_of(stream));
    while !session.lock_tally().is_ending {
        pause = if watch.catch_up() { SHORTEST_PAUSE } else { LONGEST_PAUSE.min(pause * 2) };
        // After a stop, the program is held at its next request until it has been ended.
        let wanted = if watch.is_stopped() { PollFlags::RDHUP } else { PollFlags::IN };
        match wait_for(stream, wanted, process.as_ref(), pause)? {
            Event::None => continue,
            Event::Stream if !watch.is_stopped() => {}
            Event::Stream | Event::ProcessEnded => break,
        }
        let (kind, bytes) = wire::read_frame(stream)?;
        let position = bytes[..].try_into().ok().map(u32::from_ne_bytes);
        match kind {
            Kind::Module => {
                wire::write_frame(stream, Kind::Reply, &[&lower(session, &bytes)?])?;
                continue;
            }
            Kind::Copying => watch.is_copy = true,
            Kind::Drain | Kind::Close if watch.must_stop() => continue,
            // Later messages can wait until the program has been let go, to keep its device busy.
            Kind::Drain if position.is_some_and(|position| watch.has_printed_up_to(position)) => {}
            Kind::Drain => _ = watch.catch_up(),
            Kind::Close => return Ok(true),
            kind => return Err(unexpected(kind)),
        }
        wire::write_frame(stream, Kind::Reply, &[&watch.abort_message])?;
    }
    Ok(false)
}

/// The peer, where the kernel lets it be watched. A child that it forks would keep the stream open.
fn process_of(stream: &UnixStream) -> Option<OwnedFd> {
    let peer = rustix::net::sockopt::socket_peercred(stream).ok()?;
    rustix::process::pidfd_open(peer.pid, PidfdFlags::empty()).ok()
}

enum Event {
    None,
    Stream,
    ProcessEnded,
}

fn wait_for(
    stream: &UnixStream,
    wanted: PollFlags,
    process: Option<&OwnedFd>,
    pause: Duration,
) -> io::Result<Event> {
    let timeout = Timespec { tv_sec: 0, tv_nsec: pause.subsec_nanos().into() };
    let mut watched = vec![PollFd::new(stream, wanted)];
    watched.extend(process.map(|process| PollFd::new(process, PollFlags::IN)));
    Ok(match rustix::event::poll(&mut watched, Some(&timeout)) {
        Ok(0) | Err(rustix::io::Errno::INTR) => Event::None,
        Ok(_) if watched[0].revents().is_empty() => Event::ProcessEnded,
        Ok(_) => Event::Stream,
        Err(cause) => return Err(cause.into()),
    })
}

/// Sealed, since reading a file that the program had shortened would be a fault.
fn sealed_memory(bytes: usize) -> io::Result<OwnedFd> {
    let file = rustix::fs::memfd_create("vkprintf-ring", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
    rustix::fs::ftruncate(&file, bytes as u64)?;
    rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::GROW | SealFlags::SEAL)?;
    Ok(file)
}

fn send_descriptor(stream: &UnixStream, file: OwnedFd) -> io::Result<()> {
    let (files, mut space) = ([file.as_fd()], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&files));
    rustix::net::sendmsg(stream, &[IoSlice::new(&[0])], &mut control, SendFlags::NOSIGNAL)?;
    Ok(())
}
