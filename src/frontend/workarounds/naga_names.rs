//! naga's SPIR-V has no name for a `let`, and no line for a variable's first value or for a jump, such as a `return`.
//!
//! It does keep the name of a variable and the line of a store. So a copy of the source gets a store to a new variable
//! beside each, and naga itself settles scope and order. In the SPIR-V those marks give way to the name and the line.
//! Only unused copies and loads are left, so no result can change.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::wgsl_statements::{self, For, Kind, Statement};
use super::{naga_lines, naga_statements};
use crate::Result;
use crate::diagnostic::error;
use crate::ir::Shader;
use crate::spirv::{Id, Instruction, Origin, view};

/// The name of a mark is one of these and the name that it stands for. No identifier has a space.
const OF_A_LET: &str = "let ";
const OF_A_VARIABLE: &str = "var ";

/// `text` must be valid. The spans of the module's statements are in it.
pub fn parse_with_marks(text: &str) -> Result<(Module, ModuleInfo)> {
    let mut statements = wgsl_statements::find(text);
    let mut prefix = "mark_".to_owned();
    while text.contains(&prefix) {
        prefix.push('_');
    }
    loop {
        let marked = Marked::new(text, &statements, &prefix);
        match parse(&marked.text) {
            Ok((mut module, info)) => {
                name_marks(&mut module, &statements, &prefix);
                naga_lines::mend(&mut module);
                naga_statements::visit(&mut module, &mut |_, span, _| *span = marked.original_span(*span));
                return Ok((module, info));
            }
            Err(_) if statements.is_empty() => return Err(error!(Internal, "naga takes it only once")),
            // No variable can hold a pointer or a texture, and only naga knows a `let`'s type.
            Err(offset) => {
                let at = marked.original_offset(offset);
                statements.remove(statements.iter().rposition(|one| one.range.start < at).unwrap_or(0));
            }
        }
    }
}

/// The error is the offset at which the fault ends.
fn parse(text: &str) -> Result<(Module, ModuleInfo), usize> {
    let offset = |at: Option<naga::SourceLocation>| at.map_or(0, |at| (at.offset + at.length) as usize);
    let module = naga::front::wgsl::parse_str(text).map_err(|fault| offset(fault.location(text)))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    Ok((module, info.map_err(|fault| offset(fault.spans().last().map(|(span, _)| span.location(text))))?))
}

struct Marked {
    text: String,
    /// For each insertion: where it starts and ends here, and where it was made in the original.
    insertions: Vec<(usize, usize, usize)>,
}

impl Marked {
    fn new(original: &str, statements: &[Statement], prefix: &str) -> Self {
        let (mut original, mut additions) = (original.to_owned(), Vec::new());
        for (index, Statement { kind, name, range, of_loop }) in statements.iter().enumerate() {
            let mark = format!("{prefix}{index}");
            // A constant first value is no store, so a second one follows.
            additions.push(match kind {
                Kind::Let => (range.end, format!("var {mark} = {name}; {mark} = {name};")),
                Kind::Variable => (range.end, format!("var {mark} = {name};")),
                Kind::Exit => (range.start, format!("var {mark}: bool; {mark} = true;")),
            });
            // `for (A; B; C) {}` means `{ A; for (; B; C) {} }`.
            if let Some(For { keyword, parenthesis, end }) = *of_loop {
                original.replace_range(keyword..keyword + "for".len(), "{  ");
                original.replace_range(parenthesis..=parenthesis, " ");
                additions.extend([(range.end, "for (;".to_owned()), (end, "}".to_owned())]);
            }
        }
        additions.sort_by_key(|&(at, _)| at);
        let (mut text, mut insertions, mut copied) = (String::new(), Vec::new(), 0);
        for (at, addition) in additions {
            text.push_str(&original[std::mem::replace(&mut copied, at)..at]);
            insertions.push((text.len(), text.len() + addition.len(), at));
            text.push_str(&addition);
        }
        Self { text: text + &original[copied..], insertions }
    }

    fn original_offset(&self, offset: usize) -> usize {
        let before = &self.insertions[..self.insertions.partition_point(|&(start, ..)| start <= offset)];
        before.last().map_or(offset, |&(_, end, at)| at + offset.saturating_sub(end))
    }

    fn original_span(&self, span: Span) -> Span {
        let original = |offset: usize| self.original_offset(offset) as u32;
        span.to_range().map_or(span, |range| Span::new(original(range.start), original(range.end)))
    }
}

fn name_marks(module: &mut Module, statements: &[Statement], prefix: &str) {
    let helpers = module.functions.iter_mut().map(|(_, function)| function);
    let functions = helpers.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function));
    for (_, variable) in functions.flat_map(|function| function.local_variables.iter_mut()) {
        let index = variable.name.as_ref().and_then(|name| name.strip_prefix(prefix)?.parse::<usize>().ok());
        if let Some(Statement { kind, name, .. }) = index.map(|index| &statements[index]) {
            variable.name =
                Some([if *kind == Kind::Variable { OF_A_VARIABLE } else { OF_A_LET }, name].concat());
        }
    }
}

/// Removes the marks from naga's SPIR-V, and names what was stored to them.
pub fn take_marks(shader: &mut Shader) -> Result<()> {
    let (mut marks, mut names) = (FxHashSet::<Id>::default(), FxHashMap::<Id, String>::default());
    let (mut stored, mut needless) = (FxHashSet::<Id>::default(), FxHashSet::<Id>::default());
    let loads =
        shader.functions.instructions().filter_map(|one| Some((one.result, view::Load::of(one)?.pointer)));
    let loaded_from: FxHashMap<Id, Id> = loads.collect();
    for one in shader.functions.instructions() {
        let own_name = shader.annotations.name(one.result).filter(|_| view::Variable::of(one).is_some());
        let name = own_name.and_then(|name| name.strip_prefix(OF_A_LET).or(name.strip_prefix(OF_A_VARIABLE)));
        marks.extend(name.map(|_| one.result));
        names.extend(name.filter(|name| !name.is_empty()).map(|name| (one.result, name.to_owned())));
        let Some(store) = view::Store::of(one) else { continue };
        stored.insert(store.pointer);
        // A variable whose declaration is a store has its line already.
        let is_of_a_variable = marks.contains(&store.pointer)
            && shader.annotations.name(store.pointer).is_some_and(|name| name.starts_with(OF_A_VARIABLE));
        if is_of_a_variable && loaded_from.get(&store.value).is_some_and(|variable| stored.contains(variable))
        {
            names.remove(&store.pointer);
            needless.insert(store.value);
        }
    }
    // naga loads an entry point's parameters in its first block, which has no line.
    let starts = shader.functions.iter().flat_map(|one| one.parameters().chain(&one.blocks[0].body));
    let parameters: FxHashSet<Id> = starts.map(|one| one.result).collect();
    let mark_of = |one: &Instruction| view::Store::of(one).filter(|store| marks.contains(&store.pointer));
    shader.rewrite_where(
        |one| mark_of(one).is_some(),
        |e, one| {
            let view::Store { pointer, value, .. } = mark_of(&one).expect("it was tested");
            let Some(name) = names.remove(&pointer) else { return Ok(()) };
            let is_shared = parameters.contains(&value)
                || e.shader.globals.get(value).is_some()
                || e.shader.annotations.name(value).is_some();
            let named = if is_shared { e.fresh_id() } else { value };
            if is_shared {
                let mut copy =
                    Instruction::value(e.types().of(value), named, view::CopyValue { source: value });
                copy.origin = Origin::Author;
                e.push(copy);
            }
            e.shader.annotations.set_name(named, &name);
            Ok(())
        },
    )?;
    shader.remove_definitions(&(&marks | &needless));
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::frontend::{CompileOptions, compile};
    use crate::ir::Shader;
    use crate::ir::lines::LineTracker;
    use crate::spirv::Op;

    const SOURCE: &str = "fn twice(x: f32) -> f32 {\nlet half = 0.5;\nlet sum = x + x;\n\nreturn sum; }
        @compute @workgroup_size(1) fn main() { let result = twice(1.0); }";

    fn names(shader: &Shader) -> Vec<&str> {
        shader.functions.instructions().filter_map(|one| shader.annotations.name(one.result)).collect()
    }

    #[test]
    fn is_still_needed() {
        assert_eq!(names(&crate::frontend::workarounds::from_naga(SOURCE)), ["twice", "x", "main"]);
    }

    #[test]
    fn each_let_has_its_name_and_a_return_its_line_and_no_mark_is_left() {
        let words = compile("a.wgsl", SOURCE.as_bytes(), &CompileOptions::default()).unwrap().spirv;
        let shader = Shader::from_words(&words).unwrap();
        assert_eq!(names(&shader), ["twice", "x", "half", "sum", "main", "result"]);
        assert!(!shader.contains(Op::Store) && !shader.contains(Op::Variable));
        let mut lines = Vec::new();
        LineTracker::for_each(&shader, 0, |_, one, line| {
            lines.extend((one.op() == Op::ReturnValue).then_some(line.number))
        });
        assert_eq!(lines, [5]);
    }
}
