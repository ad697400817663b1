//! Moves the private variables that passes have added into one local of each entry point, which calls hand on.
//!
//! It is for a driver that is [slow to optimize them](crate::quirks::Quirks::optimizes_privates_slowly).

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Result;
use crate::ir::Shader;
use crate::ir::analysis::CallGraph;
use crate::ir::emit::Emitter;
use crate::passes::{Context, Progress, Settings, coverage, sanitize};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, StorageClass};

/// SPIR-V's universal limits.
const MOST_MEMBERS: usize = 16_383;
const MOST_PARAMETERS: usize = 255;

struct Member {
    variable: Id,
    ty: Id,
    initializer: Option<Id>,
}

/// A struct with a member for each variable.
struct State {
    ty: Id,
    members: Vec<Member>,
    index_of_variable: FxHashMap<Id, u32>,
    /// The functions that use a member, or call one that does.
    holders: FxHashSet<Id>,
}

pub fn has_much_state(settings: &Settings) -> bool {
    sanitize::pass::is_on(settings) || coverage::is_on(settings)
}

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    if !context.settings.quirks.optimizes_privates_slowly {
        return Ok(false);
    }
    let members = movable_variables(shader);
    let index_of_variable = FxHashMap::from_iter(members.iter().map(|member| member.variable).zip(0..));
    let is_moved =
        |one: &Instruction| accessed(one).is_some_and(|pointer| index_of_variable.contains_key(&pointer));
    let holders = CallGraph::new(shader).reaching(shader, is_moved);
    if holders.is_empty() || !can_take_a_parameter(shader, &holders) {
        return Ok(false);
    }

    let types = Vec::from_iter(members.iter().map(|member| member.ty));
    let ty = shader.declare().ty(view::TypeStruct { members: &types });
    let state = State { ty, members, index_of_variable, holders };
    for index in shader.functions.indices_where(|function| state.holders.contains(&function.id())) {
        state.pass_through(shader, index)?;
    }
    shader.remove_definitions(&state.index_of_variable.into_keys().collect());
    Ok(true)
}

/// The scalars and vectors that are only loaded and stored whole.
fn movable_variables(shader: &Shader) -> Vec<Member> {
    let others = shader.functions.instructions().filter(|one| accessed(one).is_none());
    let used_otherwise: FxHashSet<Id> = others.flat_map(Instruction::possible_ids).collect();
    let as_member = |declaration: &Instruction| {
        let view::Variable { class, initializer } = view::Variable::of(declaration)?;
        let (variable, ty) = (declaration.result, shader.types().pointee_of(declaration.result));
        let is_movable = class == StorageClass::Private
            && shader.types().shape(ty).is_some()
            && !used_otherwise.contains(&variable);
        is_movable.then_some(Member { variable, ty, initializer })
    };
    let generated = shader.globals.declarations().iter().filter(|one| one.is_generated());
    generated.filter_map(as_member).take(MOST_MEMBERS).collect()
}

fn accessed(instruction: &Instruction) -> Option<Id> {
    match instruction.view() {
        View::Load(view::Load { pointer, .. }) | View::Store(view::Store { pointer, .. }) => Some(pointer),
        _ => None,
    }
}

/// A callback's parameters are fixed by the instruction that takes it.
fn can_take_a_parameter(shader: &Shader, functions: &FxHashSet<Id>) -> bool {
    let may_take_one =
        |one: &&Instruction| (one.may_name_a_function() || one.is_opaque()) && view::Call::of(one).is_none();
    let mut callbacks =
        shader.functions.instructions().filter(may_take_one).flat_map(Instruction::possible_ids);
    !callbacks.any(|id| functions.contains(&id))
        && shader.functions.iter().all(|function| function.parameters().count() < MOST_PARAMETERS)
}

impl State {
    /// An entry point makes the state, and any other function is given it.
    fn pass_through(&self, shader: &mut Shader, function: usize) -> Result<()> {
        let id = shader.functions[function].id();
        let is_an_entry = shader.entries.all().iter().any(|entry| entry.function == id);
        let pointer_type = shader.declare().pointer_type(StorageClass::Function, self.ty);
        let mut whole = if is_an_entry { Id::NONE } else { shader.add_parameter(function, pointer_type) };
        shader.rewrite_function(function, |e, position, mut instruction| {
            if is_an_entry && position.is_first && position.block == 0 {
                whole = self.declare(e);
            }
            self.redirect(e, whole, &mut instruction);
            e.push(instruction);
            Ok(())
        })
    }

    fn declare(&self, e: &mut Emitter) -> Id {
        let whole = e.local_variable(self.ty);
        for (member, index) in self.members.iter().zip(0..) {
            if let Some(initializer) = member.initializer {
                let pointer = self.pointer(e, whole, index);
                e.store(pointer, initializer);
            }
        }
        whole
    }

    fn pointer(&self, e: &mut Emitter, whole: Id, index: u32) -> Id {
        let ty = e.declare().pointer_type(StorageClass::Function, self.members[index as usize].ty);
        let index = e.declare().const_u32(index);
        e.value(ty, view::AccessChain { base: whole, element: None, indices: &[index] })
    }

    fn redirect(&self, e: &mut Emitter, whole: Id, instruction: &mut Instruction) {
        if let Some(call) = view::Call::of(instruction).filter(|call| self.holders.contains(&call.function)) {
            let (function, arguments) = (call.function, [call.arguments, &[whole]].concat());
            return instruction.set(view::Call { function, arguments: &arguments });
        }
        let Some(&index) = accessed(instruction).and_then(|id| self.index_of_variable.get(&id)) else {
            return;
        };
        let pointer = self.pointer(e, whole, index);
        match instruction.view() {
            View::Load(load) => instruction.set(view::Load { pointer, ..load }),
            View::Store(store) => instruction.set(view::Store { pointer, ..store }),
            _ => unreachable!("it accesses a variable"),
        }
    }
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use crate::frontend::{CompileOptions, compile};
    use crate::ir::Shader;
    use crate::passes::testing::try_after;
    use crate::spirv::StorageClass;

    /// The names of its private variables that are no arrays.
    fn privates_after(is_slow: bool) -> Vec<String> {
        let source = "#version 460
            layout(binding = 0) buffer Data { float values[2]; };
            float scale = 2.0;
            float scaled(float x) { return scale / x; }
            float next(float x) { return scaled(x); }
            void main() { values[0] = next(values[1]); }";
        let words = compile("a.comp", source.as_bytes(), &CompileOptions::default()).unwrap().spirv;
        let after = try_after("localize_state", Shader::from_words(&words).unwrap(), |settings| {
            settings.quirks.optimizes_privates_slowly = is_slow;
            settings.sanitize.checks = "nan".parse().unwrap();
        });
        let shader = after.unwrap().shader;
        let privates = shader.globals.variables().filter(|one| one.class == Some(StorageClass::Private));
        let plain = privates.filter(|one| shader.types().shape(shader.types().pointee_of(one.id)).is_some());
        plain.map(|one| shader.annotations.name(one.id).unwrap().to_owned()).collect()
    }

    #[test]
    fn only_the_authors_own_variables_stay_private() {
        assert_eq!(privates_after(true), ["scale"]);
        assert!(privates_after(false).iter().any(|name| name == "sanitize_reached"));
    }
}
