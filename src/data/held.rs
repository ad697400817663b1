//! Bytes that stay a file's own until they are changed, so that a large input is held once.

use std::ops::Deref;

use bytes::Bytes;

use crate::pages;

#[derive(Clone, Debug)]
pub enum Held {
    Own(Vec<u8>),
    Shared(Bytes),
}

impl Held {
    /// The bytes from `start` to `end`, grown with zeros to have them. None if the host has no room.
    pub fn room(&mut self, start: usize, end: usize) -> Option<&mut [u8]> {
        if let Self::Shared(shared) = self {
            let mut copy: Vec<u8> = Vec::new();
            pages::reserve(&mut copy, end.max(shared.len())).ok()?;
            copy.extend_from_slice(shared);
            *self = Self::Own(copy);
        }
        let Self::Own(own) = self else { unreachable!("it has just been copied") };
        if own.len() < end {
            pages::reserve(own, end - own.len()).ok()?;
            own.resize(end, 0);
        }
        Some(&mut own[start..end])
    }

    pub fn write(&mut self, start: usize, bytes: &Bytes) -> Option<()> {
        if start == 0 && self.len() <= bytes.len() {
            *self = Self::Shared(bytes.clone());
        } else {
            self.room(start, start + bytes.len())?.copy_from_slice(bytes);
        }
        Some(())
    }

    pub fn to_bytes(&self) -> Bytes {
        match self {
            Self::Own(own) => Bytes::copy_from_slice(own),
            Self::Shared(shared) => shared.clone(),
        }
    }

    /// As [`Self::to_bytes`], with no copy.
    pub fn share(&mut self) -> Bytes {
        if let Self::Own(own) = self {
            *self = Self::Shared(std::mem::take(own).into());
        }
        self.to_bytes()
    }

    pub fn truncate(&mut self, length: usize) {
        match self {
            Self::Own(own) => own.truncate(length),
            Self::Shared(shared) => shared.truncate(length),
        }
    }
}

impl Default for Held {
    fn default() -> Self {
        Self::Own(Vec::new())
    }
}

impl Deref for Held {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Own(own) => own,
            Self::Shared(shared) => shared,
        }
    }
}
