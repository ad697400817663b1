//! What lowering may be told.

use crate::Result;
use crate::buffer::layout;
use crate::diagnostic::ensure;
use crate::format::{IdScheme, Registry, Tag};
use crate::passes::{BufferPlace, Filter, PassDebug, Settings};
use crate::quirks::Quirks;

/// Options of [`instrument`](crate::instrument()) and of an [`Instrumenter`](crate::Instrumenter).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Where the log is.
    pub buffer: BufferPlace,
    /// The buffer's size in bytes, to compile in where the shader would otherwise load it.
    pub fixed_size: Option<u32>,
    /// Use Mesa's hashes as format ids, in place of indices from 1.
    pub hash_formats: bool,
    /// Record each message's invocation or pixel, for 12 more bytes a record.
    pub tag_invocations: bool,
    /// The invocations that print. Aborts are never filtered.
    pub filter: Filter,
    /// Names of variables whose stores are printed; `*` matches any run of characters.
    pub trace: Vec<String>,
    /// The device's limit on a workgroup's shared memory, in bytes. A shader with an abort and a barrier
    /// takes a word of it, or runs slower if it may not fit. By default any usual limit is allowed for.
    pub shared_memory_limit: Option<u32>,
    /// The formats of earlier shaders that share the log. The result holds them too.
    pub formats: Registry,
    /// Pass debugging.
    pub debug: PassDebug,
}

impl Options {
    pub(crate) fn settings(&self) -> Result<Settings> {
        let mut fixed_size = self.fixed_size;
        if let BufferPlace::Constants { address, size } = self.buffer {
            let is_aligned = address.is_multiple_of(layout::WORD_BYTES.into());
            ensure!(
                address != 0 && is_aligned,
                Usage,
                "the address {address:#x} is not a nonzero multiple of 4"
            );
            fixed_size = Some(size);
        }
        if let Some(size) = fixed_size {
            layout::check_size(size.into())?;
        }
        let tag = if self.tag_invocations { Tag::Xyz } else { Tag::None };
        Ok(Settings {
            buffer: self.buffer,
            fixed_size,
            ids: if self.hash_formats { IdScheme::Hash } else { IdScheme::Index },
            tag,
            abort_tag: tag,
            filter: self.filter.clone(),
            quirks: Quirks::OF_AN_UNKNOWN_DRIVER,
            shared_memory_limit: self.shared_memory_limit,
            trace: self.trace.clone(),
            traces_must_match: true,
            debug: self.debug.clone(),
            ..Settings::default()
        })
    }
}
