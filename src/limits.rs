//! The limits in `docs/limits.md`. Each is checked before anything is allocated for the input.

pub const MODULE_BYTES: u64 = 256 << 20;
/// The id bound that SPIR-V allows any module. One of more words than this may have an id a word.
pub const ID_BOUND: u32 = 4_194_303;
pub const TYPE_NESTING: u32 = 255;
pub const FORMAT_BYTES: usize = 64 << 10;
/// Of a field's width, and of its precision.
pub const FIELD_WIDTH: u32 = 4096;
/// Of a record's id and visible arguments.
pub const RECORD_BYTES: u32 = 4096;
pub const LOG_BYTES: u64 = 2 << 30;
/// Of what `race` remembers about buffers, to compare workgroups with each other.
pub const RACE_MEMORY_BYTES: usize = 768 << 20;
/// Of the events that one workgroup lists; inside a program, all that are unfinished.
pub const EVENT_BYTES: u64 = 256 << 20;

#[cfg(any(feature = "frontend", feature = "gpu"))]
pub const SOURCE_BYTES: u64 = 16 << 20;
#[cfg(feature = "frontend")]
pub const INCLUDE_DEPTH: usize = 64;

#[cfg(feature = "gpu")]
pub const DATA_FILE_BYTES: u64 = 1 << 30;
/// Of one buffer or image. Vulkan states buffer ranges in 32 bits, so no device takes more.
#[cfg(feature = "gpu")]
pub const RESOURCE_BYTES: u64 = u32::MAX as u64;
/// Of buffers and images in one run, counting what each buffer reference points at.
#[cfg(feature = "gpu")]
pub const RESOURCES: usize = 1 << 17;
/// Of the steps after which swaps leave every resource where it began, and of a pass's pipelines.
#[cfg(feature = "gpu")]
pub const VARIANTS: usize = 256;
#[cfg(feature = "gpu")]
pub const VERTICES: u64 = 1 << 28;
#[cfg(feature = "gpu")]
pub const MANIFEST_BYTES: u64 = 256 << 20;
/// Of a chain of buffer references in a capture.
#[cfg(feature = "gpu")]
pub const REFERENCE_DEPTH: usize = 1024;
/// Of the buffers that one buffer of a capture leads to, each counted once for every way to it.
#[cfg(feature = "gpu")]
pub const REFERENCE_PATHS: u64 = 1 << 24;
/// Of a capture's modules, sources and indices, each counted as often as it is named.
#[cfg(feature = "gpu")]
pub const PASS_FILE_BYTES: u64 = 1 << 30;

/// Positions in a ring are compared as signed 32-bit differences.
#[cfg(has_layer)]
pub const RING_BYTES: u64 = 1 << 30;
/// Of a recording's records. Their offsets are words in 32 bits.
#[cfg(feature = "cli")]
pub const RECORDING_BYTES: u64 = 6 << 30;
