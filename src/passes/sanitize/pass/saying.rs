//! Builds a site's text together with the values that fill its gaps.

use crate::diagnostic::counted;
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::printf::arg_type;
use crate::passes::place_name::PlaceName;
use crate::passes::sanitize::wording::Wording;
use crate::spirv::Id;

#[derive(Clone, Default)]
pub struct Saying {
    pub wording: Wording,
    pub values: Vec<Id>,
}

impl Saying {
    pub fn text(mut self, text: &str) -> Self {
        self.wording.push_text(text);
        self
    }

    /// A scalar, a vector, or a matrix as its columns.
    pub fn value(mut self, shader: &Shader, value: Id) -> Self {
        let parts =
            arg_type(shader.types(), shader.types().of(value)).map(|arg| arg.parts).unwrap_or_default();
        if parts.is_empty() || parts.iter().any(|part| part.scalar == Scalar::Pointer) {
            return self.text("_");
        }
        let (open, close) = if parts.len() > 1 { ("(", ")") } else { ("", "") };
        for (index, &part) in parts.iter().enumerate() {
            self.wording.push_text(if index == 0 { open } else { ", " });
            self.wording.push_value(part);
        }
        self.values.push(value);
        self.text(close)
    }

    /// A number of things. One that only the shader knows is taken to be more than one.
    pub fn counted(self, shader: &Shader, count: Id, noun: &str) -> Self {
        match shader.constants().bits(count) {
            Some(count) => self.text(&counted(count, noun)),
            None => self.value(shader, count).text(&format!(" {noun}s")),
        }
    }

    /// In backquotes, with the values of its indices.
    pub fn name(self, shader: &Shader, name: &PlaceName) -> Self {
        let mut saying = self.text("`");
        for (index, piece) in name.pieces().iter().enumerate() {
            saying = saying.text(piece);
            if let Some(&value) = name.indices.get(index) {
                saying = saying.value(shader, value);
            }
        }
        saying.text("`")
    }
}
