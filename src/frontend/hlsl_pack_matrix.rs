//! slangc ignores `#pragma pack_matrix`, and has only a flag that holds for the whole shader.

use std::ops::ControlFlow;
use std::path::Path;

use super::hlsl_functions::numeric_shape;
use crate::Result;
use crate::comments::code_of;
use crate::diagnostic::error;

/// The flags that stand for the pragmas. `said` has the preprocessor's warnings, which quote each pragma
/// that it has met. `texts` gives the name and the text of the source, and then of its includes.
pub fn flags(said: &str, texts: impl FnOnce() -> Vec<(String, String)>) -> Result<&'static [&'static str]> {
    let is_met = |order: &str| said.lines().any(|line| asks_for(line, order));
    if !is_met("row_major") {
        return Ok(if is_met("column_major") { &["-warnings-disable", "15601"] } else { &[] });
    }
    let (texts, mut before) = (texts(), String::new());
    _ = read_up_to_the_pragma(&texts[0].1, &mut texts[1..].iter().collect(), &mut before);
    if is_met("column_major") || code_of(&before).split([';', '{', '}']).any(takes_the_default_order) {
        return Err(error!(Compile, "slangc cannot give `#pragma pack_matrix` to only a part of {}", texts[0].0)
            .help("put one at the very top, and `row_major` or `column_major` before each matrix that differs; or put `dxc` on the PATH"));
    }
    Ok(&["-matrix-layout-row-major", "-warnings-disable", "15601"])
}

fn asks_for(line: &str, order: &str) -> bool {
    line.replace([' ', '\t'], "").contains(&format!("#pragmapack_matrix({order})"))
}

/// Adds the lines before it to `before`, with each included file in its place.
fn read_up_to_the_pragma(
    text: &str,
    unread: &mut Vec<&(String, String)>,
    before: &mut String,
) -> ControlFlow<()> {
    for line in text.lines() {
        let is_a_directive = line.trim_start().starts_with('#');
        if is_a_directive && asks_for(line, "row_major") {
            return ControlFlow::Break(());
        }
        before.extend([line, "\n"]);
        let named = line.split(['"', '<', '>']).nth(1).filter(|_| is_a_directive);
        let is_named = |path: &str| {
            named.is_some_and(|named| Path::new(named).file_name() == Path::new(path).file_name())
        };
        if let Some(index) = unread.iter().position(|(path, _)| is_named(path)) {
            read_up_to_the_pragma(&unread.remove(index).1, unread, before)?;
        }
    }
    ControlFlow::Continue(())
}

/// Whether a statement may declare a matrix in a buffer, and does not state its order.
fn takes_the_default_order(statement: &str) -> bool {
    let declaration = statement.split([':', '=']).next().unwrap_or(statement);
    let mut words = declaration.split(|c: char| !c.is_alphanumeric() && c != '_');
    let is_a_matrix =
        |word: &str| word == "matrix" || numeric_shape(word).is_some_and(|shape| shape.contains('x'));
    let is_a_function = declaration.rsplit("]]").next().is_some_and(|rest| rest.contains('('));
    !is_a_function
        && words.clone().any(is_a_matrix)
        && !words.any(|word| ["row_major", "column_major", "static"].contains(&word))
}
