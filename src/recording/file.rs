//! Writes and reads a recording. `docs/formats.md` has the layout.

use std::io::{self, Read, Write};

use bytes::Bytes;
use lz4_flex::frame::{FrameDecoder, FrameEncoder, FrameInfo};

use super::choice::Choice;
use super::{Header, Recording, validate};
use crate::diagnostic::{ensure, error};
use crate::{Error, Result, limits};

const MAGIC: &[u8; 12] = b"vkprintf rec";
const VERSION: u32 = 1;
/// The length of a section that is not there.
const ABSENT: u64 = u64::MAX;

pub fn has_magic(start: &[u8]) -> bool {
    start.starts_with(MAGIC)
}

impl Recording {
    pub fn save(&self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
        let mut frame = FrameEncoder::with_frame_info(FrameInfo::new().content_checksum(true), out);
        self.write_sections(&mut frame)?;
        frame.finish().map(drop).map_err(io::Error::from)
    }

    /// Nothing in the bytes is trusted.
    pub fn open(mut input: impl Read) -> Result<Self> {
        let mut start = [0; MAGIC.len() + size_of::<u32>()];
        ensure!(input.read_exact(&mut start).is_ok() && has_magic(&start), Malformed, "it is no recording");
        let version = u32::from_le_bytes(*start.last_chunk().expect("it ends in the version"));
        if version != VERSION {
            return Err(error!(
                Malformed,
                "it is a recording of version {version}, and this release reads version {VERSION}"
            )
            .help("use the release that made it, or a later one"));
        }
        let mut frame = FrameDecoder::new(input);
        let recording = Self::read_sections(&mut frame)?;
        // The checksum comes last.
        ensure!(
            frame.read(&mut [0]).map_err(damaged)? == 0,
            Malformed,
            "the recording is damaged: it goes on past its last section"
        );
        Ok(recording)
    }

    /// With no magic and no compression, as between two processes.
    pub fn write_sections(&self, out: &mut impl Write) -> io::Result<()> {
        let mut section = |bytes: Option<&[u8]>| {
            out.write_all(&bytes.map_or(ABSENT, |bytes| bytes.len() as u64).to_le_bytes())?;
            out.write_all(bytes.unwrap_or_default())
        };
        section(Some(&serde_json::to_vec(&self.header)?))?;
        section(Some(bytemuck::cast_slice(&self.chosen.0)))?;
        section(Some(bytemuck::cast_slice(&self.words)))?;
        for list in [&self.results, &self.plain_results, &self.first_depths] {
            (0..self.header.resources.len())
                .try_for_each(|resource| section(list.get(resource).and_then(Option::as_deref)))?;
        }
        Ok(())
    }

    pub fn read_sections(input: &mut impl Read) -> Result<Self> {
        let header = section(input, limits::MANIFEST_BYTES)?.unwrap_or_default();
        let header: Header = serde_json::from_slice(&header).map_err(damaged)?;
        validate::header(&header).map_err(damaged)?;
        let mut words = || {
            Ok::<_, Error>(bytemuck::pod_collect_to_vec(
                &section(input, limits::RECORDING_BYTES)?.unwrap_or_default(),
            ))
        };
        let (chosen, words) = (
            Choice::of_words(words()?).ok_or_else(|| damaged("its choice of workgroups has another size"))?,
            words()?,
        );
        let mut list = || {
            let each =
                header.resources.iter().map(|_| Ok(section(input, limits::RESOURCE_BYTES)?.map(Bytes::from)));
            let all = each.collect::<Result<Vec<Option<Bytes>>>>()?;
            Ok::<_, Error>(if all.iter().all(Option::is_none) { Vec::new() } else { all })
        };
        let (results, plain_results, first_depths) = (list()?, list()?, list()?);
        let recording = Self { header, chosen, words, results, plain_results, first_depths };
        validate::records(&recording).map_err(damaged)?;
        Ok(recording)
    }
}

/// It takes memory only as the bytes come, whatever length is stated.
fn section(input: &mut impl Read, limit: u64) -> Result<Option<Vec<u8>>> {
    let (mut length, mut bytes) = ([0; size_of::<u64>()], Vec::new());
    input.read_exact(&mut length).map_err(damaged)?;
    let length = u64::from_le_bytes(length);
    if length == ABSENT {
        return Ok(None);
    }
    ensure!(
        length <= limit,
        Malformed,
        "the recording is damaged: a section of {length} bytes is past the limit of {limit}"
    );
    let read = input.take(length).read_to_end(&mut bytes).map_err(damaged)?;
    ensure!(read as u64 == length, Malformed, "the recording is damaged: it ends inside a section");
    Ok(Some(bytes))
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    error!(Malformed, "the recording is damaged: {cause}")
}
