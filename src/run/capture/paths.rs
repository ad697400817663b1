//! Takes the paths of this machine out of a capture. Compilers put them in a module's debug information.
//!
//! A path that is absolute, or that leaves its folder by `..`, becomes its file's name. Any other stays, so
//! messages name the files as they did.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use rustc_hash::FxHashSet;

use super::manifest::{Code, Manifest, StoredBytes};
use crate::ir::Shader;
use crate::spirv::view::{self, Text};
use crate::spirv::{Id, Instruction, Op, string_words};
use crate::{Result, text};

/// Of `NonSemantic.Shader.DebugInfo.100`. Its last operand is the compiler's command line.
const DEBUG_ENTRY_POINT: u32 = 107;

pub fn remove_from(manifest: &mut Manifest) -> Result<()> {
    let mut names = FileNames::default();
    for shader in manifest.shaders() {
        let strings = debug_strings(&Shader::from_bytes(&shader.code.module.bytes)?);
        names.taken.extend(strings.into_values().chain(shader.code.name.clone()));
    }
    for shader in manifest.passes.iter_mut().flat_map(|pass| &mut pass.shaders) {
        names.remove_from_code(&mut shader.code)?;
    }
    Ok(())
}

/// The strings that are no part of a message: the names of files among them.
pub fn debug_strings(shader: &Shader) -> BTreeMap<Id, String> {
    let debug_sets = shader.globals.debug_sets();
    let code = shader.functions.instructions().filter(|one| !one.is_line() && !one.is_of_set(&debug_sets));
    let in_messages: FxHashSet<Id> = code.flat_map(Instruction::possible_ids).collect();
    let text_of = |one: &Instruction| Some((one.result, view::StringLiteral::of(one)?.text.to_string()));
    shader
        .globals
        .strings()
        .iter()
        .filter(|one| !in_messages.contains(&one.result))
        .filter_map(text_of)
        .collect()
}

#[derive(Default)]
struct FileNames {
    /// By the path that it stands for.
    short: BTreeMap<String, String>,
    taken: FxHashSet<String>,
}

impl FileNames {
    /// A second file of one name becomes `2/NAME`, and so on.
    fn shorten(&mut self, path: &str) -> String {
        // Source text may start with a comment's slashes.
        let leads_out = Path::new(path).is_absolute()
            || Path::new(path).components().any(|part| part == Component::ParentDir);
        let is_a_path = leads_out && !path.contains('\n');
        let Some(name) = Path::new(path).file_name().filter(|_| is_a_path) else { return path.to_owned() };
        let name = name.to_string_lossy().into_owned();
        let mut choices = [name.clone()].into_iter().chain((2..).map(|number| format!("{number}/{name}")));
        let first_free = || choices.find(|choice| self.taken.insert(choice.clone())).unwrap_or_default();
        self.short.entry(path.to_owned()).or_insert_with(first_free).clone()
    }

    /// In the directives of a source's text, where each path stands in quotes.
    fn shorten_within(&self, text: &str) -> String {
        let quoted = |path: &str| format!("\"{path}\"");
        let whole = self.short.get(text).map_or(text, String::as_str).to_owned();
        self.short.iter().fold(whole, |text, (path, short)| text.replace(&quoted(path), &quoted(short)))
    }

    fn remove_from_code(&mut self, code: &mut Code) -> Result<()> {
        code.name = code.name.as_deref().map(|name| self.shorten(name));
        for module in code.modules_mut() {
            let mut shader = Shader::from_bytes(&module.bytes)?;
            self.remove_from_shader(&mut shader);
            *module = StoredBytes::of_words(&shader.to_words());
        }
        for (name, source) in std::mem::take(&mut code.sources) {
            let name = self.shorten(&name);
            code.sources
                .insert(name, StoredBytes::new(self.shorten_within(&text::decode(&source.bytes).content)));
        }
        Ok(())
    }

    fn remove_from_shader(&mut self, shader: &mut Shader) {
        // These hold a compiler's flags.
        shader.remove_where(|one| one.op() == Op::ModuleProcessed);
        let (strings, debug_sets) = (debug_strings(shader), shader.globals.debug_sets());
        strings.values().for_each(|text| _ = self.shorten(text));
        let descriptions =
            shader.instructions().filter(|one| one.is_of_set(&debug_sets)).filter_map(view::Extended::of);
        let entry_points = descriptions.filter(|one| one.number == DEBUG_ENTRY_POINT);
        let command_lines: FxHashSet<Id> =
            entry_points.filter_map(|one| one.arguments.last().copied()).collect();

        shader.globals.edit_strings(|one| {
            let original = one.clone();
            let changed = |text: Text| {
                let (before, is_a_command_line) =
                    (text.to_string(), command_lines.contains(&original.result));
                let after = if is_a_command_line { String::new() } else { self.shorten_within(&before) };
                (after != before).then(|| string_words(after))
            };
            if let Some(string) =
                view::StringLiteral::of(&original).filter(|_| strings.contains_key(&one.result))
            {
                changed(string.text).inspect(|words| one.set(view::StringLiteral { text: Text::new(words) }));
            } else if let Some(source) = view::Source::of(&original) {
                changed(source.text)
                    .inspect(|words| one.set(view::Source { text: Text::new(words), ..source }));
            } else if let Some(piece) = view::SourceContinued::of(&original) {
                changed(piece.text)
                    .inspect(|words| one.set(view::SourceContinued { text: Text::new(words) }));
            }
        });
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn files_of_one_name_stay_apart_and_a_relative_path_stays() {
        let mut names =
            FileNames { taken: FxHashSet::from_iter(["a.glsl".to_owned()]), ..FileNames::default() };
        let paths = ["/x/a.glsl", "/y/a.glsl", "/x/a.glsl", "../b.glsl", "lib/a.glsl"];
        assert_eq!(
            paths.map(|path| names.shorten(path)),
            ["2/a.glsl", "3/a.glsl", "2/a.glsl", "b.glsl", "lib/a.glsl"]
        );
        assert_eq!(names.shorten_within("#line 1 \"../b.glsl\""), "#line 1 \"b.glsl\"");
    }
}
