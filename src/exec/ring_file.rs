//! The file behind a ring. Nobody may be able to shorten it, since a read past its end would be a fault.

use std::io;
use std::os::fd::OwnedFd;

use rustix::fs::{MemfdFlags, SealFlags, SeekFrom};

/// The kernel's number for the file system of dma-bufs, whose sizes are fixed.
const DMA_BUF_MAGIC: rustix::fs::FsWord = 0x444d_4142;

pub fn create(bytes: usize) -> io::Result<OwnedFd> {
    let file = rustix::fs::memfd_create("vkprintf-ring", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
    rustix::fs::ftruncate(&file, bytes as u64)?;
    rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::GROW | SealFlags::SEAL)?;
    Ok(file)
}

/// Takes one that the layer has sent, if it has so many bytes for good.
pub fn accept(file: OwnedFd, bytes: usize) -> io::Result<OwnedFd> {
    let is_sealed = rustix::fs::fcntl_get_seals(&file).is_ok_and(|seals| seals.contains(SealFlags::SHRINK));
    let keeps_its_size = is_sealed || rustix::fs::fstatfs(&file)?.f_type == DMA_BUF_MAGIC;
    if keeps_its_size && rustix::fs::seek(&file, SeekFrom::End(0))? >= bytes as u64 {
        return Ok(file);
    }
    Err(io::Error::other("the device's memory is no dma-buf of the ring's size"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_short_or_can_be_shortened_is_refused() {
        let plain = tempfile::tempfile().unwrap();
        plain.set_len(4096).unwrap();
        assert!(accept(plain.into(), 4096).is_err());
        assert!(accept(create(4095).unwrap(), 4096).is_err());
        assert!(accept(create(4096).unwrap(), 4096).is_ok());
    }
}
