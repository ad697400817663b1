//! Prints `NAME = VALUE` after every [assignment](super::assignments) that a pattern names, and for each parameter,
//! input, uniform and id that one names.

pub mod pattern;
mod print;
mod search;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::assignments::{
    Assignment, Assignments, Write, given_parameters, written_parameters, written_value,
};
use super::place_name::{self, PlaceName};
use super::{Context, Progress, Settings};
use crate::diagnostic::error;
use crate::ir::Shader;
use crate::ir::analysis::{ConstantValues, Path, Provenance};
use crate::ir::emit::Emitter;
use crate::ir::lines::{Line, first_line};
use crate::ir::parts::TypeInfo;
use crate::spirv::{Decoration, Id, Instruction, StorageClass, view};
use crate::{Error, Result};
use pattern::{EVERYTHING, Pattern};
use print::{Printer, untraceable};
pub use search::Selected;
use search::holders_of_matches;

/// Gives the error of a pattern that matches nothing its help.
pub fn with_trace_help<S: AsRef<str>>(
    error: Error,
    pattern: &str,
    names: impl IntoIterator<Item = S>,
    is_from_dxc: bool,
) -> Error {
    let removed = "dxc can remove a variable even at -O0, so store its value to a buffer, or print it";
    let error = error.suggest(pattern, names);
    if is_from_dxc { error.and_help(removed) } else { error }
}

pub fn is_on(settings: &Settings) -> bool {
    !settings.trace.is_empty()
}

/// Fails if one is malformed, which need not wait for a shader.
#[cfg(has_layer)]
pub fn check_patterns(texts: &[String]) -> Result<()> {
    texts.iter().try_for_each(|text| Pattern::parse(text).map(drop))
}

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let (settings, bound_before) = (context.settings, shader.ids.bound());
    let mut printer = Printer { constants: settings.known_constants(shader) };
    let Observed { matched, overshot, names, has_renamed } =
        observe(shader, settings, &settings.trace, &mut printer)?;
    let unmatched =
        settings.trace.iter().find(|pattern| *pattern != EVERYTHING && !matched.contains(pattern));
    if let Some(pattern) = unmatched.filter(|_| settings.traces_must_match) {
        return Err(match overshot.get(pattern) {
            Some(&length) => past_the_end(pattern, length),
            None => {
                let error = error!(Usage, "nothing named `{pattern}` is stored to");
                with_trace_help(error, pattern, names, shader.preamble.is_from_dxc())
            }
        });
    }
    let products = &mut context.products;
    (products.matched_traces, products.overshot_traces) = (matched, overshot);
    products.is_traced_from_dxc = shader.preamble.is_from_dxc();
    products.traceable_names.extend(names);
    // Whatever was added has a result.
    Ok(has_renamed || shader.ids.bound() != bound_before)
}

/// Adds code after the assignments that patterns select.
pub trait Observer {
    /// `value` is that of the part.
    fn assigned(&mut self, e: &mut Emitter, part: &Selected, value: Id) -> Result<()>;

    /// For an assignment whose value cannot be had.
    fn missed(&mut self, e: &mut Emitter, part: &Selected, reason: &str) -> Result<()> {
        Err(untraceable(e, &part.name, reason))
    }

    /// Whether it wants values, not assignments. It is then told what a call leaves in a variable that it was given, and
    /// of all of an input vector when a component is read.
    fn follows_values(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub struct Observed {
    /// The patterns that have selected something.
    pub matched: Vec<String>,
    /// Those that have reached past the end of something, each with the largest such length.
    pub overshot: BTreeMap<String, u64>,
    /// Every name that would have selected something, to suggest.
    pub names: Vec<String>,
    pub has_renamed: bool,
}

pub fn observe(
    shader: &mut Shader,
    settings: &Settings,
    texts: &[String],
    observer: &mut dyn Observer,
) -> Result<Observed> {
    let patterns = &texts.iter().map(|text| Pattern::parse(text)).collect::<Result<Vec<Pattern>>>()?;
    let (assignments, mut observed) = (Assignments::new(shader), Observed::default());
    let mut tracer = Tracer {
        assignments: &assignments,
        heeds_wildcards: true,
        given_parameters: given_parameters(shader),
        written_parameters: if observer.follows_values() {
            written_parameters(shader)
        } else {
            FxHashSet::default()
        },
        observer,
        patterns,
        matched: &mut observed.matched,
        stored_names: BTreeSet::new(),
        holders: holders_of_matches(shader, patterns),
        provenance: Provenance::new(shader),
        function: None,
        latest_values: FxHashMap::default(),
        // A constant that may yet be specialized gives no length.
        constants: settings.known_constants(shader),
        overshot: &mut observed.overshot,
    };
    for index in 0..shader.functions.iter().len() {
        tracer.trace_function(shader, index)?;
    }
    let names = tracer
        .stored_names
        .iter()
        .filter(|name| !name.starts_with('%'))
        .map(|name| name.to_string())
        .collect();
    Ok(Observed { names, has_renamed: assignments.has_renamed, ..observed })
}

pub fn past_the_end(pattern: &str, length: u64) -> Error {
    error!(Usage, "`{pattern}` reaches past the end of its array")
        .help(format!("the largest length is {length}"))
}

struct Tracer<'a> {
    observer: &'a mut dyn Observer,
    patterns: &'a [Pattern<'a>],
    /// The patterns that have selected something so far.
    matched: &'a mut Vec<String>,
    /// Every name that would have selected something, to suggest.
    stored_names: BTreeSet<Rc<str>>,
    holders: FxHashSet<Id>,
    assignments: &'a Assignments,
    /// If not, only a pattern that starts with no `*` selects anything.
    heeds_wildcards: bool,
    given_parameters: FxHashSet<Id>,
    /// Each as its function and its index.
    written_parameters: FxHashSet<(Id, usize)>,
    provenance: Provenance,
    /// The name of the one that is being traced.
    function: Option<Rc<str>>,
    /// For each name, the SSA value that has surely been its last assignment.
    latest_values: FxHashMap<String, Id>,
    constants: ConstantValues,
    /// The patterns that have reached past the end of something, each with the largest such length.
    overshot: &'a mut BTreeMap<String, u64>,
}

impl Tracer<'_> {
    fn trace_function(&mut self, shader: &mut Shader, index: usize) -> Result<()> {
        self.function = place_name::function_name(shader, shader.functions[index].id());
        // Nothing may stand between a block's phis and variables, so their messages wait.
        let mut waiting: Vec<(Instruction, Line)> = Vec::new();
        let mut parameters = Vec::from_iter(shader.functions[index].parameters().cloned());
        let first_line = first_line(shader, index);
        shader.rewrite_function(index, |e, position, instruction| {
            if position.is_first {
                let own_line = std::mem::replace(&mut e.line, first_line);
                parameters.drain(..).try_for_each(|parameter| self.after_parameter(e, &parameter))?;
                for (earlier, line) in waiting.drain(..) {
                    e.line = line;
                    self.after(e, &earlier)?;
                }
                e.line = own_line;
            }
            e.push(instruction.clone());
            if view::LoopMerge::of(&instruction).is_some() {
                // A later round may have assigned any name.
                self.latest_values.clear();
            }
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
        if let Some(call) = view::Call::of(instruction) {
            self.after_call(e, call)?;
        }
        match self.assignments.of(e.shader, instruction) {
            Some(Assignment::Store(write)) => self.after_store(e, instruction, write),
            Some(Assignment::Value { value, name }) => {
                self.latest_values.insert(name.to_owned(), value);
                self.tell_of_selected(e, PlaceName::of_name(name, self.function.as_ref()), value)
            }
            None => self.after_unassigned(e, instruction),
        }
    }

    fn tell(&mut self, e: &mut Emitter, part: &Selected, whole: Id) -> Result<()> {
        let value = part.indices.iter().fold(whole, |value, &index| e.extract(value, index));
        self.observer.assigned(e, part, value)
    }

    fn after_call(&mut self, e: &mut Emitter, call: view::Call) -> Result<()> {
        for (index, &pointer) in call.arguments.iter().enumerate() {
            let is_own =
                matches!(e.types().class_of(pointer), Some(StorageClass::Function | StorageClass::Private));
            let path = self.provenance.path(pointer);
            if is_own
                && self.written_parameters.contains(&(call.function, index))
                && !self.assignments.is_temporary(path.root)
            {
                self.tell_of_what_it_holds(e, pointer)?;
            }
        }
        Ok(())
    }

    fn tell_of_what_it_holds(&mut self, e: &mut Emitter, pointer: Id) -> Result<()> {
        let name = PlaceName::of_path(e.shader, &self.provenance.path(pointer), self.function.as_ref());
        for part in self.select(e, name, e.types().pointee_of(pointer))? {
            let value = e.load(pointer);
            self.tell(e, &part, value)?;
        }
        Ok(())
    }

    /// A parameter that points at a caller's variable shows what that holds as the call starts.
    fn after_parameter(&mut self, e: &mut Emitter, parameter: &Instruction) -> Result<()> {
        let pointer = parameter.result;
        if e.types().class_of(pointer) != Some(StorageClass::Function) {
            return self.after(e, parameter);
        }
        if self.assignments.is_temporary(pointer) || !self.given_parameters.contains(&pointer) {
            return Ok(());
        }
        self.tell_of_what_it_holds(e, pointer)
    }

    /// A load of an input or a uniform, and a value that has only its id. There are too many for a wildcard to take.
    fn after_unassigned(&mut self, e: &mut Emitter, instruction: &Instruction) -> Result<()> {
        let value = instruction.result;
        if !instruction.ty.is_some() || !e.types().is_data(instruction.ty) {
            return Ok(());
        }
        let read = view::Load::of(instruction).map(|load| self.provenance.path(load.pointer));
        let given = read.filter(|path| is_given(e.shader, path.root));
        let is_in_its_variable = |path: &&Path| {
            view::Load::of(instruction)
                .is_some_and(|own| e.types().class_of(own.pointer) == e.types().class_of(path.root))
        };
        let of_a_component =
            given.as_ref().filter(is_in_its_variable).filter(|_| self.observer.follows_values());
        if let Some((vector, ty)) = of_a_component.and_then(|path| vector_of(e.shader, path)) {
            let name = PlaceName::of_path(e.shader, &vector, None);
            for part in self.select(e, name, ty)? {
                let whole = load(e, &vector, ty);
                self.tell(e, &part, whole)?;
            }
        }
        let id = value.to_string();
        let by_id =
            self.patterns.iter().any(|one| one.text.starts_with(&id)).then(|| PlaceName::of_name(&id, None));
        let names = Vec::from_iter(
            given.map(|path| PlaceName::of_path(e.shader, &path, None)).into_iter().chain(by_id),
        );
        self.heeds_wildcards = false;
        let printed = names.into_iter().try_for_each(|name| self.tell_of_selected(e, name, value));
        self.heeds_wildcards = true;
        printed
    }

    fn tell_of_selected(&mut self, e: &mut Emitter, name: PlaceName, value: Id) -> Result<()> {
        let selected = self.select(e, name, e.types().of(value))?;
        selected.iter().try_for_each(|part| self.tell(e, part, value))
    }

    fn after_store(
        &mut self,
        e: &mut Emitter,
        instruction: &Instruction,
        Write { pointer, ty }: Write,
    ) -> Result<()> {
        let path = self.provenance.path(pointer);
        if self.assignments.is_temporary(path.root) || self.repeats_a_named_value(e.shader, instruction) {
            return Ok(());
        }
        let name = PlaceName::of_path(e.shader, &path, self.function.as_ref());
        let selected = self.select(e, name, ty)?;
        if selected.is_empty() {
            return Ok(());
        }
        let Some(value) = written_value(e, instruction) else {
            let reason = "the value that it leaves cannot be read";
            return selected.iter().try_for_each(|part| self.observer.missed(e, part, reason));
        };
        selected.iter().try_for_each(|part| self.tell(e, part, value))
    }

    /// Slang names the value that is assigned, and may then store it to a local of the same name.
    fn repeats_a_named_value(&mut self, shader: &Shader, instruction: &Instruction) -> bool {
        let Some(store) = view::Store::of(instruction) else { return false };
        let is_local = shader.types().class_of(store.pointer) == Some(StorageClass::Function);
        let name = shader.annotations.name(store.pointer).filter(|_| is_local);
        name.and_then(|name| self.latest_values.remove(name)) == Some(store.value)
    }
}

/// The path to the vector that a path ends in a component of, and its type.
fn vector_of(shader: &Shader, path: &Path) -> Option<(Path, Id)> {
    let (last, steps) = path.steps.split_last()?;
    let is_a_vector = matches!(shader.types().info(last.container), TypeInfo::Vector { .. });
    is_a_vector.then(|| (Path { root: path.root, steps: steps.to_vec() }, last.container))
}

fn load(e: &mut Emitter, path: &Path, ty: Id) -> Id {
    let class = e.types().class_of(path.root).expect("a path starts at a pointer");
    let (pointer_type, indices) =
        (e.declare().pointer_type(class, ty), Vec::from_iter(path.steps.iter().map(|step| step.index)));
    let pointer =
        e.value(pointer_type, view::AccessChain { base: path.root, element: None, indices: &indices });
    e.load(pointer)
}

/// Whether a variable has its values from outside, and no shader can store to it.
fn is_given(shader: &Shader, variable: Id) -> bool {
    match shader.types().class_of(variable) {
        Some(StorageClass::Input | StorageClass::PushConstant) => true,
        Some(StorageClass::Uniform) => {
            let block = shader.types().without_arrays(shader.types().pointee_of(variable));
            !shader.annotations.has(block, Decoration::BufferBlock)
        }
        _ => false,
    }
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use super::pattern::matches;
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
    fn dxc_is_blamed_for_a_missing_variable_only_in_its_own_modules() {
        let help_with = |tool: u32| {
            let mut words = glsl(BODIES).to_words();
            words[2] = tool << 16;
            let shader = crate::ir::Shader::from_words(&words).unwrap();
            let failed = try_after("trace", shader, |settings| settings.trace = vec!["gone".to_owned()]);
            failed.err().unwrap().to_string()
        };
        assert!(help_with(14).contains("dxc can remove a variable even at -O0"));
        assert!(!help_with(8).contains("dxc"));
    }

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
    fn an_index_or_a_range_past_a_known_length_is_refused() {
        let source = "layout(binding = 0) buffer Data { int i; float a[4]; vec3 v; mat2x3 m; float open[]; };
        void main() { a[i] = 1.0; v[i] = 1.0; m = mat2x3(1.0); open[i] = 1.0; }";
        for (pattern, length) in [
            ("a[4]", 4),
            ("a[2..5]", 4),
            ("a[4..]", 4),
            ("v[3]", 3),
            ("v.w", 3),
            ("m[2]", 2),
            ("m[0][1..4]", 3),
        ] {
            let error = traced(pattern, source).unwrap_err().to_string();
            assert!(error.ends_with(&format!("the largest length is {length})")), "{pattern}: {error}");
        }
        let two = "void f() { float a[2]; a[1] = 1.0; } void main() { float a[8]; a[7] = 2.0; f(); }";
        assert!(traced("a[0..16]", two).unwrap_err().to_string().ends_with("the largest length is 8)"));
        for pattern in ["a[3]", "a[2..4]", "a[3..]", "v.z", "m[1][2]", "open[99]"] {
            assert_eq!(traced(pattern, source).unwrap().len(), 1, "{pattern}");
        }
    }

    #[test]
    fn a_store_that_cannot_be_printed_whole_is_refused() {
        let source = "float a[20000], b[20000]; struct S { int n; }; S c[2000], d[2000];
        void main() { a = b; c = d; }";
        for (pattern, reason) in [("a", "past the limit of 64 KiB"), ("n", "too many parts")] {
            let error = traced(pattern, source).unwrap_err().to_string();
            assert!(error.contains("cannot be traced") && error.contains(reason), "{error}");
        }
    }

    #[test]
    fn a_bare_star_marks_a_store_that_cannot_be_printed_and_traces_the_rest() {
        let printed = traced("*", "float a[20000], b[20000]; void main() { a = b; int x = 1; }").unwrap();
        assert!(printed.len() == 2 && printed[0].starts_with("1: printf a = <not printable>"), "{printed:?}");
        assert_eq!(printed[1], "1: printf x = %d (i32)");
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
    fn a_named_value_and_its_store_are_one_assignment_but_putting_it_back_is_another() {
        let shader = crate::ir::testing::assembly(
            r#"%file = OpString "a.comp" OpName %v "v" OpName %sum "v""#,
            "%pointer = OpTypePointer Function %uint %main = OpFunction %void None %fn %b = OpLabel
            %v = OpVariable %pointer Function
            OpLine %file 1 0 %sum = OpIAdd %uint %c1 %c2
            OpLine %file 2 0 OpStore %v %sum
            OpLine %file 3 0 OpStore %v %c0
            OpLine %file 4 0 OpStore %v %sum OpReturn OpFunctionEnd",
        );
        let traced = try_after("trace", shader, |settings| settings.trace = vec!["v".into()]).unwrap();
        assert_eq!(prints(&traced.shader), [1, 3, 4].map(|line| format!("{line}: printf v = %u (u32)")));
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
