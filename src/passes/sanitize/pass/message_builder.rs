//! Builds a site's text together with the values that fill its gaps.

use crate::diagnostic::counted;
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::printf::arg_type;
use crate::passes::place_name::PlaceName;
use crate::passes::sanitize::template::{Gap, MessageTemplate};
use crate::spirv::Id;

#[derive(Clone, Default)]
pub struct MessageBuilder {
    pub template: MessageTemplate,
    pub values: Vec<Id>,
}

impl MessageBuilder {
    pub fn text(mut self, text: &str) -> Self {
        self.template.push_text(text);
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
            self.template.push_text(if index == 0 { open } else { ", " });
            self.template.push_gap(Gap::Value(part));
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

    /// A vector's name, with the swizzle of the components whose bits `chosen` has.
    pub fn name_and_components(mut self, name: &PlaceName, count: u32, chosen: Id) -> Self {
        self.template.push_text(&format!("`{}", name.spelled()));
        self.template.push_gap(Gap::Components(count));
        self.values.push(chosen);
        self.text("`")
    }

    /// In backquotes, with the values of its indices.
    pub fn name(self, shader: &Shader, name: &PlaceName) -> Self {
        let mut description = self.text("`");
        for (index, piece) in name.pieces().iter().enumerate() {
            description = description.text(piece);
            if let Some(&value) = name.indices.get(index) {
                description = description.value(shader, value);
            }
        }
        description.text("`")
    }
}
