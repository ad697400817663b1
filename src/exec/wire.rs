//! What the layer and its parent say over their socket. Both compile this file.
//!
//! Every request gets one reply. A frame is its kind and its length in bytes, each a `u32`, then the
//! bytes. A connection that opens or resumes a device lasts as long as that device. Any other holds one
//! request.

use std::io::{self, Read, Write};

/// Names the socket, and turns the layer on.
pub const SOCKET_VARIABLE: &str = "VKPRINTF_SOCKET";

/// A file beside the socket, for the first [`Kind::Lost`] that could not be sent. It holds a word that is
/// nonzero once it is taken, then the text and zeros.
pub const MAILBOX: &str = "mailbox";
pub const MAILBOX_BYTES: usize = 1024;

/// The largest module, and its [`DeviceFacts`].
pub const LARGEST_FRAME: usize = (256 << 20) + DeviceFacts::BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Reply,
    /// In place of a reply: the reason, as text.
    Refusal,
    /// The program has made an instance.
    Instance,
    /// Text for the user.
    Warning,
    /// Why some messages will never be printed, as text.
    Lost,
    /// A [`DeviceFacts`], then a module. The reply is empty, or a word of [`HEARS_ABORTS`] and the new module.
    Module,
    /// A device's name. The reply is a [`Setup`], and then a byte that carries the ring's descriptor.
    Device,
    /// A device's name, and then a byte that carries the descriptor of a ring in its own memory. The reply is
    /// a [`Setup`].
    ExportedDevice,
    /// A [`Setup::id`]. This connection takes the place of that device's, which the program has closed.
    Resume,
    /// The reply comes when the ring has been printed: up to the position, if one is given, else all of it.
    /// It holds the first abort's message.
    Drain,
    /// The device is idle, and will be destroyed.
    Close,
    /// The driver is making or destroying an instance or a device, until this connection is shut down.
    Busy,
}

/// The lowered module reads the abort flag.
pub const HEARS_ABORTS: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnAbort {
    Stop,
    Continue,
    LoseDevice,
}

#[derive(Clone, Copy)]
pub struct Setup {
    pub id: u32,
    pub capacity: u32,
    pub on_abort: OnAbort,
    /// Of the checks' report buffer, which follows the ring. 0 if there is none.
    pub report_buffer_bytes: u32,
}

impl Setup {
    pub fn to_bytes(self) -> Vec<u8> {
        bytes_of(&[self.id, self.capacity, self.on_abort as u32, self.report_buffer_bytes])
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let [id, capacity, on_abort, report_buffer_bytes] = words_of(bytes).try_into().ok()?;
        let on_abort = *[OnAbort::Stop, OnAbort::Continue, OnAbort::LoseDevice].get(on_abort as usize)?;
        Some(Self { id, capacity, on_abort, report_buffer_bytes })
    }
}

/// The device that a module is for.
#[derive(Clone, Copy, Debug, Default)]
pub struct DeviceFacts {
    /// The ring's. 0 if the device has none.
    pub address: u64,
    pub shared_memory_limit: u32,
    pub has_vertex_stores: bool,
    pub has_fragment_stores: bool,
    /// Whether the driver itself would take an abort.
    pub has_aborts: bool,
    pub has_device_scope: bool,
    /// Its `driverID`, and the start of its `driverInfo`.
    pub driver_id: i32,
    pub driver_info: [u8; 32],
}

impl DeviceFacts {
    pub const BYTES: usize = 64;

    pub fn to_bytes(self) -> Vec<u8> {
        let words = bytes_of(&[
            self.address as u32,
            (self.address >> 32) as u32,
            self.shared_memory_limit,
            self.has_vertex_stores.into(),
            self.has_fragment_stores.into(),
            self.has_aborts.into(),
            self.has_device_scope.into(),
            self.driver_id.cast_unsigned(),
        ]);
        [&words[..], &self.driver_info].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (bytes, &driver_info) = bytes.split_last_chunk()?;
        let [low, high, shared_memory_limit, vertex, fragment, aborts, device_scope, driver_id] =
            words_of(bytes).try_into().ok()?;
        Some(Self {
            address: u64::from(high) << 32 | u64::from(low),
            shared_memory_limit,
            has_vertex_stores: vertex != 0,
            has_fragment_stores: fragment != 0,
            has_aborts: aborts != 0,
            has_device_scope: device_scope != 0,
            driver_id: driver_id.cast_signed(),
            driver_info,
        })
    }
}

pub fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

pub fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect()
}

pub fn write_frame(out: &mut impl Write, kind: Kind, parts: &[&[u8]]) -> io::Result<()> {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    if length > LARGEST_FRAME {
        return Err(too_large());
    }
    out.write_all(&[&bytes_of(&[kind as u32, length as u32])[..], &parts.concat()].concat())
}

/// Takes no more memory than the bytes that really come.
pub fn read_frame(input: &mut impl Read) -> io::Result<(Kind, Vec<u8>)> {
    use Kind::*;
    let mut head = [[0; 4]; 2];
    input.read_exact(head.as_flattened_mut())?;
    let [number, length] = head.map(u32::from_ne_bytes);
    let kinds =
        [Reply, Refusal, Instance, Warning, Lost, Module, Device, ExportedDevice, Resume, Drain, Close, Busy];
    let kind = kinds.into_iter().find(|&kind| kind as u32 == number);
    let kind =
        kind.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "a frame is of no known kind"))?;
    if length as usize > LARGEST_FRAME {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    if input.take(length.into()).read_to_end(&mut bytes)? < length as usize {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok((kind, bytes))
}

fn too_large() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "it is past the limit of 256 MiB")
}
