//! What the layer and its parent say over their socket. Both compile this file.
//!
//! Every request gets one reply. A frame is its kind and its length in bytes, each a `u32`, then the
//! bytes. A connection that opens or resumes a device lasts as long as that device. Any other holds one
//! request.

use std::io::{self, Read, Write};

use crate::vulkan::codec::{Codec, encoded};

/// Names the socket, and turns the layer on.
pub const SOCKET_VARIABLE: &str = "VKPRINTF_SOCKET";

/// A file beside the socket. It starts with the [`Counter`]s. The rest is for the first [`Kind::Lost`] that could
/// not be sent: a word that is nonzero once it is taken, then the text and zeros.
pub const MAILBOX: &str = "mailbox";
pub const MAILBOX_BYTES: usize = 1024;

/// Each has 64 bits, and counts for all of a program's processes and devices.
#[derive(Clone, Copy)]
pub enum Counter {
    Commands,
    Submissions,
    Frames,
}
pub const COUNTERS: usize = 3;

pub const LARGEST_MODULE: usize = 256 << 20;
/// With room for what goes before a module.
const LARGEST_FRAME: usize = LARGEST_MODULE + (1 << 20);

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
    /// A [`DeviceFacts`], the `StageNames` if a chosen command runs it, and then a module. The reply is a
    /// `ModuleFacts`, and the new module if there is one.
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
    /// A `Submission` that is about to be made. The reply has a `Choice` for each command.
    Submission,
    /// The numbers of submissions that have finished. The reply comes when their findings have been told, and
    /// their captures written.
    Finished,
    /// The `CommandStage`s of a command that is to be captured. The reply is its `Needs`.
    Needs,
    /// A `CopiedCommand`, and then a byte that carries the descriptor of its staging memory.
    Capture,
    /// A command's number, and then why it cannot be captured, as text.
    NotCaptured,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnAbort {
    Stop,
    Continue,
    LoseDevice,
}

impl Codec for OnAbort {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(*self as u8);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        [Self::Stop, Self::Continue, Self::LoseDevice].get(usize::from(u8::take(bytes)?)).copied()
    }
}

encoded! {
    /// What the layer is to do beside what it always does.
    #[derive(Clone, Copy, Default)]
    pub struct Duties {
        /// Tell of every command, and not only of those that may abort.
        pub describes_all: bool,
        /// Ask which commands run lowered modules: always, or where the program can name its objects.
        pub chooses: bool,
        pub chooses_by_name: bool,
        pub captures: bool,
        /// Keep the list of buffers for the check `bounds`.
        pub lists_buffers: bool,
    }

    #[derive(Clone, Copy)]
    pub struct Setup {
        pub id: u32,
        pub capacity: u32,
        pub on_abort: OnAbort,
        /// Of the checks' report buffer, which follows the ring. 0 if there is none.
        pub report_buffer_bytes: u32,
        /// Of coverage's counters, which come last.
        pub counter_bytes: u32,
        pub duties: Duties,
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
        /// The flags of the stages that have subgroup ballots.
        pub ballot_stages: u32,
        /// A bit for each member of `VkPhysicalDeviceFeatures` that is on.
        pub core_features: u64,
        /// The offset of the push constant that names a shader's command, if the device can have one.
        pub command_word: Option<u32>,
        /// Whether the layer can ask for a module again, when a chosen command runs it.
        pub can_defer: bool,
        /// Its `driverID`, and the start of its `driverInfo`.
        pub driver_id: i32,
        pub driver_info: [u8; 32],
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
    let kinds = [
        Reply,
        Refusal,
        Instance,
        Warning,
        Lost,
        Module,
        Device,
        ExportedDevice,
        Resume,
        Drain,
        Close,
        Busy,
        Submission,
        Finished,
        Needs,
        Capture,
        NotCaptured,
    ];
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
