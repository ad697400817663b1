//! What the server and its worker tell each other.
//!
//! The worker is a `run` in a process of its own, so that a driver's crash or a hang never ends the server. It takes a
//! query from each line of its input. It writes what any run would, and after that a mark and a reply.

use std::io::{self, BufRead, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Location;
use crate::cli::source_file::SourceFile;
use crate::recording::path::CellId;

pub const WORKER_FLAG: &str = "--serve-debugger";
/// No text has it.
const MARK: &[u8] = b"\0reply\0\n";

/// An invocation, a pixel or a vertex, through all the steps and passes that have it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ThreadKey {
    pub is_a_vertex: bool,
    pub id: [u32; 3],
}

/// The first reply. Its one blob is the recording.
#[derive(Serialize, Deserialize)]
pub struct Launched {
    pub threads: Vec<ThreadKey>,
    pub steps: std::ops::Range<u32>,
    /// These two are by shader: its registry, and its files by name.
    pub formats: Vec<String>,
    pub files: Vec<Vec<(String, SourceFile)>>,
    pub findings: Vec<Finding>,
    /// The invocation whose abort ended the run.
    pub aborter: Option<ThreadKey>,
    pub prefixes_messages: bool,
    pub vector_separator: Option<String>,
    pub exit: u8,
}

#[derive(Serialize, Deserialize)]
pub struct Finding {
    pub check: String,
    pub text: String,
    pub notes: Vec<String>,
    pub location: Option<Location>,
    pub thread: ThreadKey,
    pub step: u32,
    pub pass: u32,
    pub lines_passed: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub enum Query {
    /// Its reply has a blob for each resource: a buffer's bytes as a pass of a step starts.
    Buffers { step: u32, pass: u32 },
    /// Its reply is the tree of causes, as text.
    Why { name: String, value: String, cells: Vec<CellKey> },
}

/// A cell as any recording of the run has it.
#[derive(Serialize, Deserialize)]
pub struct CellKey {
    pub step: u32,
    pub shader: u32,
    pub number: u32,
    /// Among the fragments of its pixel.
    pub index: usize,
    pub cell: CellId,
    pub bits: Option<u64>,
}

pub struct Reply<T> {
    pub value: T,
    pub blobs: Vec<Vec<u8>>,
}

pub fn write_reply(
    out: &mut impl Write,
    value: Result<impl Serialize, String>,
    blobs: &[&[u8]],
) -> io::Result<()> {
    let head = serde_json::to_vec(&(value, Vec::from_iter(blobs.iter().map(|blob| blob.len()))))?;
    out.write_all(&[MARK, &head, b"\n"].concat())?;
    blobs.iter().try_for_each(|blob| out.write_all(blob))?;
    out.flush()
}

/// `text` gains what comes before it. None if the worker has ended with no reply.
pub fn read_reply<T: DeserializeOwned>(
    input: &mut impl BufRead,
    text: &mut Vec<u8>,
) -> Option<Result<Reply<T>, String>> {
    while !text.ends_with(MARK) {
        input.read_until(b'\n', text).ok().filter(|&read| read > 0)?;
    }
    text.truncate(text.len() - MARK.len());
    let mut head = String::new();
    input.read_line(&mut head).ok()?;
    let (value, lengths): (Result<T, String>, Vec<u64>) = serde_json::from_str(&head).ok()?;
    let read_blob = |length: u64| {
        let mut blob = Vec::new();
        input.take(length).read_to_end(&mut blob).ok().filter(|&read| read as u64 == length).map(|_| blob)
    };
    let blobs = lengths.into_iter().map(read_blob).collect::<Option<_>>()?;
    Some(value.map(|value| Reply { value, blobs }))
}
