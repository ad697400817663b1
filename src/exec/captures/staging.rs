//! The file that a device copies a command's resources to. The program may write anything to it, at any time.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;

use bytes::Bytes;

use crate::data::room_for;
use crate::diagnostic::{ensure, error};
use crate::exec::ring_file;
use crate::{Result, limits};

pub struct Staging {
    file: File,
    size: u64,
}

impl Staging {
    pub fn new(file: OwnedFd, size: u64) -> io::Result<Self> {
        Ok(Self { file: ring_file::accept(file, size as usize)?.into(), size })
    }

    /// What its first word says has been copied.
    pub fn progress(&self) -> Result<u32> {
        Ok(bytemuck::pod_read_unaligned(&self.read(0, size_of::<u32>() as u64)?))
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
        let mut bytes: Vec<u8> = room_for(size as usize)?;
        bytes.resize(size as usize, 0);
        self.file
            .read_exact_at(&mut bytes, offset)
            .map_err(|cause| error!(Io, "its copies cannot be read: {cause}"))?;
        Ok(bytes.into())
    }
}
