//! Mends the places where glslang would give a message the wrong file or line.

use crate::Result;
use crate::frontend::Source;
use crate::ir::Shader;

pub(in crate::frontend) const ABORT: &str = "abortEXT";
/// glslang notes the line of a variable's use, but not that of an abort whose arguments are all
/// constant. So each abort is made to mention this variable, which is removed again afterwards.
const ANCHOR: &str = "vkprintf_line_anchor";

pub(in crate::frontend) fn has_anchor(mended: &str) -> bool {
    mended.contains(ANCHOR)
}

pub(in crate::frontend) fn preamble(mended: &str) -> String {
    if has_anchor(mended) { format!("bool {ANCHOR};\n") } else { String::new() }
}

/// Takes preprocessed text, which has no comments and no macros.
pub(in crate::frontend) fn mend(preprocessed: &str, source: &Source) -> String {
    // After an include, the main file is called 0, and glslang would keep the include's name.
    let name_main_file =
        |line: &str| match line.strip_prefix("#line ").and_then(|rest| rest.strip_suffix(" 0")) {
            Some(number) => format!("#line {number} {}\n", source.quoted_name()),
            None => format!("{line}\n"),
        };
    anchor_aborts(&preprocessed.lines().map(name_main_file).collect::<String>())
}

/// Turns `abortEXT(...)` into `(ANCHOR, abortEXT(...))`.
fn anchor_aborts(text: &str) -> String {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let (mut mended, mut depth, mut open_calls) = (String::new(), 0, Vec::new());
    let (mut in_string, mut is_escaped) = (false, false);
    for (at, character) in text.char_indices() {
        let starts_call =
            || text[at..].strip_prefix(ABORT).is_some_and(|rest| rest.trim_start().starts_with('('));
        if !in_string && starts_call() && !mended.trim_end().ends_with("void") && !mended.ends_with(is_word) {
            mended += &format!("({ANCHOR}, ");
            open_calls.push(depth);
        }
        mended.push(character);
        match character {
            '"' if !is_escaped => in_string = !in_string,
            '(' if !in_string => depth += 1,
            ')' if !in_string => {
                depth -= 1;
                mended.extend(open_calls.pop_if(|opened_at| *opened_at == depth).map(|_| ')'));
            }
            _ => {}
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    mended
}

pub(in crate::frontend) fn remove_anchor(shader: &mut Shader) -> Result<()> {
    let anchor =
        shader.globals.variables().find(|variable| shader.annotations.name(variable.id) == Some(ANCHOR));
    shader.remove_definitions(&anchor.into_iter().map(|variable| variable.id).collect());
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::spirv::{abort, view};

    #[test]
    fn is_still_needed() {
        // The backslash hides the call from the search that turns the anchor on.
        let text = "#version 460\n#extension GL_EXT_abort : require\nvoid main() { int a = 1;\n\nabort\\\nEXT(\"x\"); }";
        let shader = super::super::from_glslang(text);
        let before_the_abort = shader.functions.instructions().take_while(|one| one.opcode != abort::ABORT);
        assert_eq!(before_the_abort.filter_map(view::Line::of).last().unwrap().number, 3);
    }
}
