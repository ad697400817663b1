//! The source that a module compiled with `-g` holds, which is surer than a file of the same name.

use std::collections::BTreeMap;

use super::Shader;
use crate::spirv::view::{self, DebugInfo};
use crate::spirv::{Id, Op};
use crate::text;

impl Shader {
    /// The name that a location in this file has. Some compilers leave it empty.
    pub(crate) fn file_name(&self, file: Id) -> Option<String> {
        let stated = self.constants().string(file)?;
        Some(match &self.name {
            Some(own) if stated.is_empty() => own.clone(),
            _ => String::from_utf8_lossy(&stated).into_owned(),
        })
    }

    /// The text of each file, by its name.
    pub(crate) fn embedded_sources(&self) -> BTreeMap<String, String> {
        let named = |(file, bytes): (Id, Vec<u8>)| {
            let text = text::decode(&bytes).content;
            // For SPIR-V 1.0, glslang puts its own notes in front.
            let own = text
                .split_once("#line 1\n")
                .filter(|_| text.starts_with("// OpModuleProcessed"))
                .map_or(text.as_str(), |(_, own)| own);
            Some((self.file_name(file)?, own.to_owned())).filter(|_| !own.is_empty())
        };
        self.core_sources().into_iter().chain(self.debug_sources()).filter_map(named).collect()
    }

    fn core_sources(&self) -> Vec<(Id, Vec<u8>)> {
        let join = |pieces: &[crate::spirv::Instruction]| {
            let source = view::Source::of(&pieces[0])?;
            let continued =
                pieces.iter().filter_map(view::SourceContinued::of).flat_map(|piece| piece.text.bytes());
            Some((source.file?, source.text.bytes().chain(continued).collect()))
        };
        self.globals.strings().chunk_by(|_, next| next.op() == Op::SourceContinued).filter_map(join).collect()
    }

    /// Those of `NonSemantic.Shader.DebugInfo.100`.
    fn debug_sources(&self) -> Vec<(Id, Vec<u8>)> {
        let (sets, mut sources) = (self.globals.debug_sets(), Vec::<(Id, Vec<u8>)>::new());
        let text_of =
            |text: Option<Id>| text.and_then(|text| self.constants().string(text)).unwrap_or_default();
        for one in self.globals.declarations().iter().filter(|one| one.is_of_set(&sets)) {
            match (view::Extended::of(one).and_then(view::Extended::as_debug_info), sources.last_mut()) {
                (Some(DebugInfo::Source { file, text }), _) => sources.push((file, text_of(text))),
                (Some(DebugInfo::SourceContinued { text }), Some((_, so_far))) => {
                    so_far.extend(text_of(Some(text)))
                }
                _ => {}
            }
        }
        sources
    }
}
