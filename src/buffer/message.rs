//! One record, seen as a message.

use std::fmt;

use super::catalog::Entry;
use super::layout::word;
use crate::Location;
use crate::format::{Cell, Number, Scalar, Tag, Template};
use crate::spirv::Stage;

/// The value that a shader passed for one argument.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Argument {
    /// A single number.
    Scalar(Number),
    /// The scalars of a vector, matrix, array or struct, in order.
    Composite(Vec<Number>),
    /// A string literal.
    Text(String),
}

/// One printf or abort message. `Display` gives its text exactly, with no newline added.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    pub(super) entry: &'a Entry<'a>,
    pub(super) record: &'a [u8],
    pub(super) separator: &'a [u8],
}

impl<'a> Message<'a> {
    #[inline]
    pub(super) fn new(entry: &'a Entry<'a>, record: &'a [u8], separator: &'a [u8]) -> Self {
        Self { entry, record, separator }
    }

    /// Appends the text. Unlike `Display`, this allocates nothing and keeps bytes that are not UTF-8.
    #[inline]
    pub fn render(&self, out: &mut Vec<u8>) {
        let template = self.entry.template.get_or_init(|| Template::new(self.entry.format, self.separator));
        template.render(self.entry.format, self.record, out);
    }

    /// The call's place in the source, if the module has line information.
    pub fn location(&self) -> Option<&'a Location> {
        self.entry.format.location.as_ref()
    }

    /// The global invocation id or pixel, if the records were tagged with it.
    pub fn invocation(&self) -> Option<[u32; 3]> {
        match self.entry.format.tag {
            Tag::None => None,
            Tag::Xyz | Tag::Staged { .. } => Some([3, 2, 1].map(|from_end| self.word_from_end(from_end))),
            Tag::Linear { width, height } => {
                let index = self.word_from_end(1);
                // A division is slow, and most grids are one row.
                Some(if index < width {
                    [index, 0, 0]
                } else {
                    [index % width, index / width % height, index / width / height]
                })
            }
        }
    }

    /// The step that printed it, in a run of several steps.
    pub fn step(&self) -> Option<u32> {
        let format = self.entry.format;
        format.origin.has_step.then(|| self.word_from_end(format.hidden_words() as usize))
    }

    /// The pass that printed it, in a run of several passes.
    pub fn pass(&self) -> Option<u32> {
        self.entry.format.origin.pass
    }

    /// The stage that printed it, in a draw that has a vertex shader.
    pub fn stage(&self) -> Option<Stage> {
        match self.entry.format.tag {
            Tag::Staged { .. } => Stage::from_code(self.word_from_end(4)),
            _ => self.entry.format.origin.stage,
        }
    }

    /// Inside a program: the word that names its command.
    #[cfg(feature = "cli")]
    #[inline]
    pub(crate) fn command_word(&self) -> Option<u32> {
        matches!(self.tag(), Tag::Staged { .. }).then(|| self.word_from_end(5))
    }

    #[cfg(feature = "gpu")]
    pub(super) fn record(&self) -> &'a [u8] {
        self.record
    }

    /// Its format's.
    #[cfg(feature = "cli")]
    #[inline]
    pub(crate) fn id(&self) -> u32 {
        word(self.record, 0)
    }

    #[cfg(has_layer)]
    pub(crate) fn format(&self) -> &'a crate::format::Format {
        self.entry.format
    }

    #[cfg(feature = "cli")]
    #[inline]
    pub(crate) fn argument_bytes(&self) -> &'a [u8] {
        &self.record[size_of::<u32>()
            ..self.record.len() - size_of::<u32>() * self.entry.format.hidden_words() as usize]
    }

    pub(super) fn tag(&self) -> Tag {
        self.entry.format.tag
    }

    /// The values that were passed, whatever the format does with them.
    pub fn arguments(&self) -> Vec<Argument> {
        let format = self.entry.format;
        let number =
            |Cell { offset, scalar }| scalar.number(scalar.load_bits(&self.record[offset as usize..]));
        format
            .placed_args()
            .map(|(arg, offset)| match arg.cells(offset).next().filter(|_| arg.scalar_count() == 1) {
                Some(Cell { scalar: Scalar::Str, offset }) => {
                    let text = format.string_at(word(self.record, offset as usize).into());
                    Argument::Text(String::from_utf8_lossy(text).into_owned())
                }
                Some(cell) => Argument::Scalar(number(cell)),
                None => Argument::Composite(arg.cells(offset).map(number).collect()),
            })
            .collect()
    }

    #[inline]
    pub(super) fn word_from_end(&self, words: usize) -> u32 {
        word(self.record, self.record.len() - 4 * words)
    }
}

impl fmt::Display for Message<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        self.render(&mut text);
        f.pad(&String::from_utf8_lossy(&text))
    }
}
