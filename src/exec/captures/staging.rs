//! The file that a device copies a command's resources to. The program may write anything to it, at any time.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::atomic::Ordering;

use bytes::Bytes;

use crate::data::room_for;
use crate::diagnostic::ensure;
use crate::exec::mapping::Mapping;
use crate::exec::ring_file;
use crate::{Result, limits};

const WORD: u64 = size_of::<u32>() as u64;

pub struct Staging {
    /// Its file is closed, since thousands may wait at once.
    mapping: Mapping,
    size: u64,
}

impl Staging {
    pub fn new(file: OwnedFd, size: u64) -> io::Result<Self> {
        let file = ring_file::accept(file, size as usize)?;
        Ok(Self { mapping: Mapping::new(file, size as usize, 0)?, size: size / WORD * WORD })
    }

    /// What its first word says has been copied.
    pub fn progress(&self) -> Result<u32> {
        Ok(bytemuck::pod_read_unaligned(&self.read(0, WORD)?))
    }

    pub fn read(&self, offset: u64, size: u64) -> Result<Bytes> {
        ensure!(
            size <= limits::RESOURCE_BYTES,
            Limit,
            "it has a resource of {size} bytes, which is past the limit of 4 GiB"
        );
        ensure!(
            offset.saturating_add(size) <= self.size,
            Malformed,
            "the layer has named bytes that it never copied"
        );
        let words = &self.mapping.words()[(offset / WORD) as usize..(offset + size).div_ceil(WORD) as usize];
        let mut bytes: Vec<u8> = room_for(size_of_val(words))?;
        bytes.extend(words.iter().flat_map(|word| word.load(Ordering::Relaxed).to_ne_bytes()));
        let lead = (offset % WORD) as usize;
        Ok(Bytes::from(bytes).slice(lead..lead + size as usize))
    }
}
