//! Prints `NAME = VALUE` after every store to the variables that a pattern names.

mod name;
mod written;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Context, Progress, Settings};
use crate::diagnostic::error;
use crate::format::{Part, Scalar, natural_directive};
use crate::ir::Shader;
use crate::ir::analysis::Provenance;
use crate::ir::emit::Emitter;
use crate::ir::lines::Line;
use crate::ir::parts::TypeInfo;
use crate::ir::printf::{Unfit, arg_type};
use crate::spirv::{Id, Instruction};
use crate::{Diagnostic, ErrorKind, Result};
use name::PlaceName;
use written::{Write, write_of, written_value};

const EVERYTHING: &str = "*";

pub fn is_on(settings: &Settings) -> bool {
    !settings.trace.is_empty()
}

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let patterns = &context.settings.trace;
    let mut tracer = Tracer {
        patterns,
        matched: &mut context.products.matched_traces,
        stored_names: BTreeSet::new(),
        holders: holders_of_matches(shader, patterns),
        provenance: Provenance::new(shader),
        warnings: &mut context.products.warnings,
    };
    let bound_before = shader.ids.bound();
    for index in 0..shader.functions.iter().len() {
        tracer.trace_function(shader, index)?;
    }
    let unmatched =
        patterns.iter().find(|pattern| *pattern != EVERYTHING && !tracer.matched.contains(pattern));
    if let Some(pattern) = unmatched.filter(|_| context.settings.traces_must_match) {
        let names = tracer.stored_names.iter().filter(|name| !name.starts_with('%'));
        return Err(error!(Usage, "nothing named `{pattern}` is stored to").suggest(pattern, names));
    }
    // Whatever was added has a result.
    Ok(shader.ids.bound() != bound_before)
}

/// `*` matches any run of characters. Unnamed variables, which go by their id, match `*` alone.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    if name.starts_with('%') {
        return pattern == EVERYTHING;
    }
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(mut unmatched) = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail)) else {
        return false;
    };
    for part in middle.split('*') {
        let Some((_, after)) = unmatched.split_once(part) else { return false };
        unmatched = after;
    }
    true
}

/// The struct types with a member, at any depth, that a pattern may name.
fn holders_of_matches(shader: &Shader, patterns: &[String]) -> FxHashSet<Id> {
    let last_parts: Vec<&str> = patterns.iter().filter_map(|pattern| pattern.rsplit('.').next()).collect();
    let may_be_named = |name: &str| last_parts.iter().any(|pattern| matches(pattern, name));
    let mut holders = FxHashSet::default();
    for ty in shader.types().all() {
        let TypeInfo::Struct(members) = shader.types().info(ty) else { continue };
        let has_match =
            (0..members.len()).filter_map(|index| shader.annotations.name((ty, index))).any(may_be_named);
        if has_match || members.iter().any(|member| holders.contains(member)) {
            holders.insert(ty);
        }
    }
    holders
}

struct Tracer<'a> {
    patterns: &'a [String],
    /// The patterns that have selected something so far.
    matched: &'a mut Vec<String>,
    /// Every name that would have selected something, to suggest.
    stored_names: BTreeSet<Rc<str>>,
    holders: FxHashSet<Id>,
    provenance: Provenance,
    warnings: &'a mut Vec<Diagnostic>,
}

impl Tracer<'_> {
    fn trace_function(&mut self, shader: &mut Shader, index: usize) -> Result<()> {
        // Nothing may stand between a block's phis and variables, so their messages wait.
        let mut waiting: Vec<(Instruction, Line)> = Vec::new();
        shader.rewrite_function(index, |e, position, instruction| {
            if position.is_first {
                let own_line = e.line;
                for (earlier, line) in waiting.drain(..) {
                    e.line = line;
                    self.after(e, &earlier)?;
                }
                e.line = own_line;
            }
            e.push(instruction.clone());
            if instruction.is_generated() {
                return Ok(());
            }
            if instruction.opens_block() {
                waiting.push((instruction, e.line));
                return Ok(());
            }
            self.after(e, &instruction)
        })
    }

    /// Adds the messages, if any, for an instruction that has just run.
    fn after(&mut self, e: &mut Emitter, instruction: &Instruction) -> Result<()> {
        let Some(Write { pointer, ty }) = write_of(e.types(), instruction) else {
            return self.after_named_value(e, instruction);
        };
        let name = PlaceName::of_pointer(e.shader, &self.provenance, pointer);
        let may_be_selected = self.selects(&name) || self.holders.contains(&ty);
        if !may_be_selected || !e.types().is_data(ty) {
            return Ok(());
        }
        match written_value(e, instruction) {
            Some(value) => self.print_selected(e, &name, value),
            None => Ok(()),
        }
    }

    /// Slang, naga and optimizers keep variables in SSA values and leave only the name.
    fn after_named_value(&mut self, e: &mut Emitter, instruction: &Instruction) -> Result<()> {
        let value = instruction.result;
        if e.shader.annotations.name(value).is_none() || !e.types().is_data(instruction.ty) {
            return Ok(());
        }
        self.print_selected(e, &PlaceName::of_value(e.shader, value), value)
    }

    /// Whether a pattern selects the place. It also keeps track of names and of patterns that match.
    fn selects(&mut self, name: &PlaceName) -> bool {
        self.stored_names.extend(name.selectors.iter().cloned());
        let selects = |pattern: &&String| {
            *pattern == EVERYTHING || name.selectors.iter().any(|selector| matches(pattern, selector))
        };
        let mut is_selected = false;
        for pattern in self.patterns.iter().filter(selects) {
            is_selected = true;
            if !self.matched.contains(pattern) {
                self.matched.push(pattern.clone());
            }
        }
        is_selected
    }

    /// Prints the value, or those members of it that are selected.
    fn print_selected(&mut self, e: &mut Emitter, name: &PlaceName, value: Id) -> Result<()> {
        if self.selects(name) {
            return self.print(e, name, value);
        }
        let ty = e.types().of(value);
        // The limit on a record also bounds the search through nested structs.
        if !self.holders.contains(&ty) || arg_type(e.types(), ty).is_err() {
            return Ok(());
        }
        for index in 0..e.types().child_count(ty).unwrap_or(0) {
            let member_name = name.member(e.shader, ty, index as usize);
            let member = e.extract(value, index as u32);
            self.print_selected(e, &member_name, member)?;
        }
        Ok(())
    }

    /// Prints the value, or warns of why it cannot.
    fn print(&mut self, e: &mut Emitter, name: &PlaceName, value: Id) -> Result<()> {
        let unfit = match arg_type(e.types(), e.types().of(value)) {
            Ok(arg) if arg.parts.is_empty() => return Ok(()),
            Ok(_) => {
                let mut values = name.indices.clone();
                let format = format!("{} = {}\n", name.format, directives(e, value, &mut values));
                match e.printf(&format, &values) {
                    Err(error) if error.kind() == ErrorKind::Limit => Unfit::TooLarge,
                    printed => return printed,
                }
            }
            Err(unfit) => unfit,
        };
        let reason = match unfit {
            Unfit::TooLarge => "it is past the limit of 4 KiB for one record",
            Unfit::Opaque => "its type has no fixed printable form",
        };
        let warning = Diagnostic::new(format!("a store to `{}` is not traced: {reason}", name.spelled()));
        self.warnings.push(warning.at(e.line.location(e.shader)));
        Ok(())
    }
}

/// Directives for a value, which is taken apart until each piece has scalars of one kind.
/// `values` gains the pieces.
fn directives(e: &mut Emitter, value: Id, values: &mut Vec<Id>) -> String {
    let ty = e.types().of(value);
    let Ok(arg) = arg_type(e.types(), ty) else { return String::new() };
    let Some(first) = arg.parts.first() else { return String::new() };
    let kind =
        |part: &Part| (part.scalar.is_float(), part.scalar.is_signed(), part.scalar == Scalar::Pointer);
    if arg.parts.iter().all(|part| kind(part) == kind(first)) {
        values.push(value);
        return natural_directive(&arg, 'g');
    }
    let mut pieces = Vec::new();
    for index in 0..e.types().child_count(ty).unwrap_or(0) {
        let child = e.extract(value, index as u32);
        pieces.push(directives(e, child, values));
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces.join(", ")
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use super::matches;
    use crate::ir::testing::glsl;
    use crate::passes::testing::{prints, try_after};

    fn traced(pattern: &str, source: &str) -> crate::Result<Vec<String>> {
        let after = try_after("trace", glsl(source), |settings| settings.trace = vec![pattern.to_owned()])?;
        Ok(prints(&after.shader))
    }

    const BODIES: &str = "struct Body { vec2 place; float mass; };
    layout(binding = 2) buffer Data { int n; Body bodies[]; };
    void main() {
    bodies[n].place.y = 1.0;
    bodies[3] = Body(vec2(0), 2.0);
    atomicMax(n, 4); }";

    #[test]
    fn a_star_matches_any_run_of_characters_but_not_an_id() {
        for (pattern, name) in [("a*", "a"), ("*b*d", "abcd"), ("a*a", "aa"), ("*", "%12")] {
            assert!(matches(pattern, name), "{pattern} {name}");
        }
        for (pattern, name) in [("a", "ab"), ("a*a", "a"), ("*c*b*", "abcd"), ("*2", "%12")] {
            assert!(!matches(pattern, name), "{pattern} {name}");
        }
    }

    #[test]
    fn a_member_is_traced_in_its_parts_and_inside_its_struct() {
        assert_eq!(
            traced("place", BODIES).unwrap(),
            ["4: printf bodies[%d].place.y = %g (i32, f32)", "5: printf bodies[3].place = %v2g (f32x2)"]
        );
    }

    #[test]
    fn a_buffer_is_selected_by_its_block_and_by_its_binding() {
        assert_eq!(traced("n", BODIES).unwrap(), ["6: printf n = %d (i32)"]);
        assert_eq!(["Data", "0.2"].map(|pattern| traced(pattern, BODIES).unwrap().len()), [3, 3]);
    }

    #[test]
    fn a_name_that_nothing_stores_to_is_refused_with_a_suggestion() {
        let error = traced("plaec", BODIES).unwrap_err().to_string();
        assert!(error.starts_with("nothing named `plaec` is stored to (did you mean `place`?"), "{error}");
    }

    #[test]
    fn a_store_that_a_pass_made_is_not_traced() {
        let mut shader = glsl("void main() { int own = 1; }");
        let zero = shader.declare().const_u32(0);
        let added = crate::ir::variables::add_private(&mut shader, "added", zero);
        shader.prepend_to_blocks(0, &[0].into_iter().collect(), |e| e.store(added, zero)).unwrap();
        let after = try_after("trace", shader, |settings| settings.trace = vec!["*".into()]).unwrap();
        assert_eq!(prints(&after.shader), ["1: printf own = %d (i32)"]);
    }

    #[test]
    fn an_initializer_has_its_own_line_and_not_that_of_the_code_after_it() {
        let shader = crate::ir::testing::assembly(
            r#"%file = OpString "a.comp" OpName %v "v""#,
            "%pointer = OpTypePointer Function %uint %main = OpFunction %void None %fn %b = OpLabel
            OpLine %file 3 0 %v = OpVariable %pointer Function %c1
            OpLine %file 20 0 OpStore %v %c2 OpReturn OpFunctionEnd",
        );
        let traced = try_after("trace", shader, |settings| settings.trace = vec!["v".into()]).unwrap();
        assert_eq!(prints(&traced.shader), ["3: printf v = %u (u32)", "20: printf v = %u (u32)"]);
    }
}
