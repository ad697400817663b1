//! The language that a module was written in, where that decides what is a fault or how to mend it.

use crate::ir::Shader;
use crate::spirv::{SourceLanguage, view};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Dialect {
    /// And any language that is not known, which has only SPIR-V's own rules.
    #[default]
    Glsl,
    /// And Slang.
    Hlsl,
    Wgsl,
}

impl Dialect {
    pub fn of(shader: &Shader) -> Self {
        let mut sources = shader.globals.strings().iter().filter_map(view::Source::of);
        let says_hlsl = sources.any(|source| source.language == SourceLanguage::HLSL);
        if shader.preamble.is_from_naga() {
            Self::Wgsl
        } else if says_hlsl || shader.preamble.is_from_slang() || shader.preamble.is_from_dxc() {
            Self::Hlsl
        } else {
            Self::Glsl
        }
    }

    pub fn to_mark_non_uniform(self) -> &'static str {
        match self {
            Self::Glsl => "wrap the index in `nonuniformEXT`, of `GL_EXT_nonuniform_qualifier`",
            Self::Hlsl => "wrap the index in `NonUniformResourceIndex`",
            Self::Wgsl => "turn on wgpu's feature for non-uniform indexing",
        }
    }
}
