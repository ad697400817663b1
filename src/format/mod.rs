//! Format strings: parsed once, checked against their arguments, rendered, and kept in a [`Registry`].
//!
//! Rendering never fails. Whatever is wrong with a format is found beforehand, as a warning.

mod check;
mod digits;
mod float;
mod integer;
mod json;
mod mesa;
mod parse;
mod quick;
mod registry;
mod template;
mod types;

pub use registry::Registry;

pub(crate) use check::{check, natural_directive};
#[cfg(feature = "cli")]
pub(crate) use digits::push_decimal;
pub(crate) use registry::{IdScheme, LogBinding};
pub(crate) use template::Template;
pub(crate) use types::{ArgType, Cell, Format, Origin, Part, Scalar, Tag, sign_extend};

pub use types::Number;
#[cfg(feature = "cli")]
pub(crate) use {digits::Sink, digits::WINDOW, digits::Window, template::Literal};
