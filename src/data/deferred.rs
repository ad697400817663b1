//! Large data that is read or unpacked only once its header has shown that the device can hold it.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use super::value::Form;
use super::{Data, npz, picture};
use crate::Result;

/// Every device has room for a storage buffer of this size, so less is read at once.
pub const LEAST_BYTES: u64 = 1 << 27;

/// How much a header promises, at least.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    Bytes(u64),
    Values(u64),
    Pixels { width: u64, height: u64 },
}

#[derive(Debug, PartialEq)]
pub enum Source {
    /// With what follows its name.
    #[cfg_attr(
        not(feature = "cli"),
        allow(dead_code, reason = "a caller of the library may change the file")
    )]
    File(PathBuf, Option<String>),
    Entry {
        archive: Bytes,
        key: String,
        part: Option<String>,
    },
    Picture(Bytes),
}

#[derive(Clone, Debug)]
pub struct Deferred {
    pub amount: Amount,
    contents: Arc<(Source, OnceLock<Result<Form>>)>,
}

impl Deferred {
    pub fn new(amount: Amount, source: Source) -> Self {
        Self { amount, contents: Arc::new((source, OnceLock::new())) }
    }

    /// None for a file that is small, of another kind, or for the reader to refuse.
    #[cfg(feature = "cli")]
    pub fn of_file(path: &std::path::Path, part: Option<&str>) -> Option<Self> {
        let length = path.metadata().ok()?.len();
        let amount = match &*super::value::suffix_of(path) {
            _ if !(LEAST_BYTES..=crate::limits::DATA_FILE_BYTES).contains(&length) => return None,
            "bin" | "raw" => Amount::Bytes(length),
            "npy" => super::npy::amount(std::fs::File::open(path).ok()?, part)?,
            _ => return None,
        };
        Some(Self::new(amount, Source::File(path.to_owned(), part.map(str::to_owned))))
    }

    pub fn load(&self) -> Result<&Form> {
        let (source, loaded) = &*self.contents;
        let load = || match source {
            Source::File(path, part) => Data::from_part_of_file(path, part.as_deref()).map(|data| data.form),
            Source::Entry { archive, key, part } => npz::unpack(archive, key, part.as_deref()),
            Source::Picture(bytes) => picture::read(bytes).map(Form::Grid),
        };
        loaded.get_or_init(load).as_ref().map_err(Clone::clone)
    }
}

impl PartialEq for Deferred {
    fn eq(&self, other: &Self) -> bool {
        self.contents.0 == other.contents.0
    }
}
