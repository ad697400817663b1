//! Answers one connection from the layer.

use std::io;
use std::ops::ControlFlow;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;

use super::mapping::Mapping;
use super::notices::StageNames;
use super::watch::Watch;
use super::wire::{self, DeviceFacts, Kind, Setup};
use super::{Command, Peer, Session, captures, descriptor, lock, ring_file};
use crate::Diagnostic;
use crate::buffer::ring::layout;
use crate::vulkan::codec::Codec;

/// How long a ring goes unread: briefly after a message, and longer as it stays empty.
const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(8);
/// Between looks at the mappings of a process that has closed its device's connection.
const LOOK_PAUSE: Duration = Duration::from_millis(100);
/// A device's requests are sent in one piece, so half of one must not hold up its ring.
const PATIENCE: Duration = Duration::from_secs(5);
/// Of a warning or a device's name.
const LONGEST_TEXT: usize = 1024;

/// A peer that goes away is a program that has ended. One that talks nonsense is reported.
pub fn serve(session: &Session, stream: UnixStream, peer: Peer) {
    if let Err(cause) = answer(session, stream, peer)
        && !is_hang_up(&cause)
    {
        session.report_lost(&Diagnostic::new(format!("a connection from the layer was closed: {cause}")));
    }
}

fn is_hang_up(cause: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
    matches!(cause.kind(), BrokenPipe | ConnectionReset | UnexpectedEof)
}

fn answer(session: &Session, mut stream: UnixStream, peer: Peer) -> io::Result<()> {
    let (kind, bytes) = wire::read_frame(&mut stream)?;
    lock(&session.reached).extend(peer.pid);
    let mut reply = Vec::new();
    match kind {
        Kind::Instance => session.lock_tally().instances += 1,
        Kind::Warning => session.sink.warn(&Diagnostic::new(text(&bytes))),
        Kind::Lost => session.report_lost(&Diagnostic::new(text(&bytes))),
        Kind::Module => reply = lower(session, &bytes)?,
        Kind::Needs => match captures::needs(session, &decode::<Vec<_>>(kind, &bytes)?) {
            Ok(needs) => reply = needs.to_bytes(),
            Err(cause) => {
                return wire::write_frame(&mut stream, Kind::Refusal, &[cause.to_string().as_bytes()]);
            }
        },
        Kind::Capture => {
            let copied = decode(kind, &bytes)?;
            if let Err(cause) =
                descriptor::receive(&stream).and_then(|file| session.captures.expect(copied, file))
            {
                return wire::write_frame(&mut stream, Kind::Refusal, &[cause.to_string().as_bytes()]);
            }
        }
        Kind::NotCaptured => {
            let mut cause = &bytes[..];
            let number = u64::take(&mut cause).ok_or_else(|| unexpected(kind))?;
            session.captures.refuse(session, number, &text(cause));
        }
        Kind::Device | Kind::ExportedDevice => {
            return serve_device(session, stream, peer, text(&bytes), kind == Kind::ExportedDevice);
        }
        Kind::Resume => return resume(session, stream, &bytes),
        Kind::Busy => return wait_for_driver(session, stream, &peer),
        _ => return Err(unexpected(kind)),
    }
    wire::write_frame(&mut stream, Kind::Reply, &[&reply])
}

fn wait_for_driver(session: &Session, mut stream: UnixStream, peer: &Peer) -> io::Result<()> {
    session.lock_tally().busy_drivers += 1;
    let waited = wire::write_frame(&mut stream, Kind::Reply, &[]).and_then(|()| {
        while let Event::None = wait_for(Some(&stream), PollFlags::IN, peer.process.as_ref(), LOOK_PAUSE)? {}
        Ok(())
    });
    session.lock_tally().busy_drivers -= 1;
    waited
}

fn lower(session: &Session, mut request: &[u8]) -> io::Result<Vec<u8>> {
    let target = DeviceFacts::take(&mut request).ok_or_else(|| unexpected(Kind::Module))?;
    let chosen_as =
        <Option<StageNames> as Codec>::take(&mut request).ok_or_else(|| unexpected(Kind::Module))?;
    Ok(session.modules.answer(request, target, chosen_as.as_ref(), session))
}

fn decode<T: Codec>(kind: Kind, bytes: &[u8]) -> io::Result<T> {
    T::from_bytes(bytes).ok_or_else(|| unexpected(kind))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_TEXT)]).into_owned()
}

fn unexpected(kind: Kind) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("a frame of the kind {kind:?} is out of place"))
}

/// The ring is a file of the parent's, unless the device `has_exported` its own.
fn serve_device(
    session: &Session,
    mut stream: UnixStream,
    peer: Peer,
    name: String,
    has_exported: bool,
) -> io::Result<()> {
    let (report_buffer_bytes, counter_bytes) =
        (session.options.report_buffer_bytes(), session.options.counter_bytes());
    let ring_bytes = layout::size(session.capacity);
    let bytes = ring_bytes + (report_buffer_bytes + counter_bytes) as usize;
    let file = if has_exported {
        descriptor::receive(&stream).and_then(|file| ring_file::accept(file, bytes))
    } else {
        ring_file::create(bytes)
    };
    let made =
        file.and_then(|file| Ok((Mapping::new(&file, bytes, 0)?, rustix::fs::fstat(&file)?.st_ino, file)));
    let (mapping, inode, file) = match made {
        Ok(made) => made,
        Err(cause) => {
            return wire::write_frame(&mut stream, Kind::Refusal, &[why_no_ring(&cause).as_bytes()]);
        }
    };
    // The kernel may list the mapping of a dma-buf under another file.
    let inode = Some(inode).filter(|&inode| !(has_exported && has_unmapped(&peer, inode)));
    let unsent = Some(file).filter(|_| !has_exported);
    let (ring, rest) = mapping.words().split_at(ring_bytes / size_of::<u32>());
    let (report_buffer, counters) = rest.split_at(report_buffer_bytes as usize / size_of::<u32>());
    let mut watch = Watch::open(session, ring, report_buffer, name);
    let (id, resumed) = register(session);
    let (on_abort, duties) = (session.options.on_abort, session.options.duties());
    let setup =
        Setup { id, capacity: session.capacity, on_abort, report_buffer_bytes, counter_bytes, duties };
    let closer = accept_device(&mut stream, &setup.to_bytes())
        .and_then(|()| unsent.map_or(Ok(()), |file| descriptor::send(&stream, file)))
        .and_then(|()| follow(session, stream, &resumed, &peer, inode, &mut watch));
    lock(&session.devices).by_id.remove(&id);
    lock(&session.modules.counters).take_in(counters);
    watch.finish();
    closer?.map_or(Ok(()), |mut stream| wire::write_frame(&mut stream, Kind::Reply, &[]))
}

fn why_no_ring(cause: &io::Error) -> String {
    match Errno::from_io_error(cause) {
        Some(Errno::MFILE | Errno::NFILE) => format!("{cause}; raise `ulimit -n`"),
        _ => format!("{cause}; lower --buffer-size"),
    }
}

/// Gives a new device its id, and the connections that come with that id.
fn register(session: &Session) -> (u32, Receiver<UnixStream>) {
    let (mut devices, (sender, resumed)) = (lock(&session.devices), mpsc::channel());
    let id = devices.next_id;
    devices.next_id = id.wrapping_add(1);
    devices.by_id.insert(id, sender);
    (id, resumed)
}

/// Answers the first request of a device's connection.
fn accept_device(stream: &mut UnixStream, reply: &[u8]) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    wire::write_frame(stream, Kind::Reply, &[reply])
}

/// Hands the connection to the thread that follows the device.
fn resume(session: &Session, mut stream: UnixStream, id: &[u8]) -> io::Result<()> {
    let id = u32::from_ne_bytes(id.try_into().map_err(|_| unexpected(Kind::Resume))?);
    let Some(follower) = lock(&session.devices).by_id.get(&id).cloned() else {
        return wire::write_frame(&mut stream, Kind::Refusal, &[b"the program closed its descriptor"]);
    };
    accept_device(&mut stream, &[])?;
    _ = follower.send(stream);
    Ok(())
}

/// Reads the ring between requests. Gives the connection that asked to close the device, if one did.
///
/// A program that has closed the connection may print on, so the ring is read for as long as its process has
/// it mapped. `inode` is that of the ring's file, if its mapping can be seen.
fn follow(
    session: &Session,
    first: UnixStream,
    resumed: &Receiver<UnixStream>,
    peer: &Peer,
    inode: Option<u64>,
    watch: &mut Watch,
) -> io::Result<Option<UnixStream>> {
    let (mut pause, mut connection) = (SHORTEST_PAUSE, Some(first));
    let (process, mut next_look) = (peer.process.as_ref(), Instant::now());
    while !session.lock_tally().is_ending && (connection.is_some() || process.is_some()) {
        connection = resumed.try_recv().ok().or(connection);
        if connection.is_none() && next_look <= Instant::now() {
            if inode.is_some_and(|inode| has_unmapped(peer, inode)) {
                break;
            }
            next_look = Instant::now() + LOOK_PAUSE;
        }
        pause = if watch.catch_up() { SHORTEST_PAUSE } else { LONGEST_PAUSE.min(pause * 2) };
        // After a stop, the program is held at its next request until it has been ended.
        let wanted = if watch.is_stopped() { PollFlags::RDHUP } else { PollFlags::IN };
        match (wait_for(connection.as_ref(), wanted, process, pause)?, &mut connection) {
            (Event::ProcessEnded, _) => break,
            (Event::Stream, _) if watch.is_stopped() => connection = None,
            (Event::Stream, Some(stream)) => match answer_device(session, stream, watch) {
                Ok(ControlFlow::Break(())) => return Ok(connection),
                Ok(ControlFlow::Continue(())) => {}
                Err(cause) if is_hang_up(&cause) => connection = None,
                Err(cause) => return Err(cause),
            },
            _ => {}
        }
    }
    Ok(None)
}

/// True once the process has run another program. False if that cannot be seen.
fn has_unmapped(peer: &Peer, inode: u64) -> bool {
    let maps = peer.pid.and_then(|pid| std::fs::read(format!("/proc/{pid}/maps")).ok()).unwrap_or_default();
    let (maps, inode) = (String::from_utf8_lossy(&maps), inode.to_string());
    !maps.is_empty() && !maps.lines().any(|line| line.split(' ').nth(4) == Some(&inode))
}

/// Answers one request. It breaks at [`Kind::Close`], whose reply waits until the ring is finished.
fn answer_device(
    session: &Session,
    stream: &mut UnixStream,
    watch: &mut Watch,
) -> io::Result<ControlFlow<()>> {
    let (kind, bytes) = wire::read_frame(stream)?;
    let position = bytes[..].try_into().ok().map(u32::from_ne_bytes);
    match kind {
        Kind::Module => wire::write_frame(stream, Kind::Reply, &[&lower(session, &bytes)?])?,
        Kind::Drain | Kind::Close | Kind::Submission if watch.must_stop() => {}
        Kind::Submission => {
            let commands = Command::all_of(decode(kind, &bytes)?).ok_or_else(|| unexpected(kind))?;
            let choices = session.chooser.choose(session, &commands);
            watch.expect(commands);
            wire::write_frame(stream, Kind::Reply, &[&choices.to_bytes()])?;
        }
        Kind::Finished => {
            watch.conclude(&decode::<Vec<u64>>(kind, &bytes)?);
            if !watch.must_stop() {
                wire::write_frame(stream, Kind::Reply, &[])?;
            }
        }
        Kind::Drain => {
            // Later messages can wait until the program has been let go, to keep its device busy.
            if !position.is_some_and(|position| watch.has_printed_up_to(position)) {
                watch.catch_up();
            }
            wire::write_frame(stream, Kind::Reply, &[&watch.abort_message])?;
        }
        Kind::Close => return Ok(ControlFlow::Break(())),
        kind => return Err(unexpected(kind)),
    }
    Ok(ControlFlow::Continue(()))
}

enum Event {
    None,
    Stream,
    ProcessEnded,
}

fn wait_for(
    stream: Option<&UnixStream>,
    wanted: PollFlags,
    process: Option<&OwnedFd>,
    pause: Duration,
) -> io::Result<Event> {
    let timeout = Timespec { tv_sec: 0, tv_nsec: pause.subsec_nanos().into() };
    let mut watched = Vec::from_iter(stream.map(|stream| PollFd::new(stream, wanted)));
    watched.extend(process.map(|process| PollFd::new(process, PollFlags::IN)));
    Ok(match rustix::event::poll(&mut watched, Some(&timeout)) {
        Ok(0) | Err(Errno::INTR) => Event::None,
        Ok(_) if stream.is_some() && !watched[0].revents().is_empty() => Event::Stream,
        Ok(_) => Event::ProcessEnded,
        Err(cause) => return Err(cause.into()),
    })
}
