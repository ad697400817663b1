//! Reads names from `NonSemantic.Shader.DebugInfo`, which outlasts `OpName` in stripped and optimized modules.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::Shader;
use crate::spirv::{Id, Instruction, Op, view};

const TYPE_COMPOSITE: u32 = 10;
/// Where the members of a composite's description start.
const FIRST_MEMBER: usize = 9;
const GLOBAL_VARIABLE: u32 = 18;
const DECLARE: u32 = 28;
const VALUE: u32 = 29;
const FUNCTION_DEFINITION: u32 = 101;

fn debug_instructions(shader: &Shader) -> impl Iterator<Item = (&Instruction, view::Extended<'_>)> {
    let sets = shader.globals.imports(|name| name.contains("Shader.DebugInfo"));
    let all = shader.globals.declarations().iter().chain(shader.functions.instructions());
    all.filter_map(move |one| Some((one, view::Extended::of(one).filter(|call| sets.contains(&call.set))?)))
}

fn description(shader: &Shader, id: Id) -> Option<view::Extended<'_>> {
    view::Extended::of(shader.globals.get(id)?)
}

/// What an index adds to a name, and the type that it leads to. An array and a vector both have their element first.
fn part_of(shader: &Shader, ty: Option<Id>, index: Option<u64>) -> (String, Option<Id>) {
    let ty = ty.and_then(|ty| description(shader, ty));
    let member = ty
        .filter(|ty| ty.number == TYPE_COMPOSITE)
        .and_then(|ty| ty.arguments.get(FIRST_MEMBER..)?.get(index? as usize).copied());
    match member.and_then(|member| Some((name_in(shader, member)?, description(shader, member)?))) {
        Some((name, member)) => (format!(".{name}"), member.arguments.get(1).copied()),
        None => (
            index.map_or("[]".to_owned(), |index| format!("[{index}]")),
            ty.and_then(|ty| ty.arguments.first().copied()),
        ),
    }
}

/// Of a variable, a member or a function, which all have it as their first operand.
fn name_in(shader: &Shader, id: Id) -> Option<String> {
    let name = *description(shader, id)?.arguments.first()?;
    let name = String::from_utf8_lossy(&shader.constants().string(name)?).into_owned();
    Some(name).filter(|name| !name.is_empty())
}

/// Names the variables, parameters and functions that have only a description. Says whether there were any.
pub fn name_declarations(shader: &mut Shader) -> bool {
    let described = |(one, call): (&Instruction, view::Extended)| match (call.number, call.arguments) {
        (DECLARE | FUNCTION_DEFINITION, &[description, target, ..]) => Some((target, description)),
        (GLOBAL_VARIABLE, &[_, _, _, _, _, _, _, target, ..]) => Some((target, one.result)),
        _ => None,
    };
    let unnamed = debug_instructions(shader).filter_map(described).filter(|&(target, _)| {
        shader.annotations.name(target).is_none()
            && shader.globals.get(target).is_none_or(|global| view::Variable::of(global).is_some())
    });
    let names: FxHashMap<Id, String> =
        unnamed.filter_map(|(target, description)| Some((target, name_in(shader, description)?))).collect();
    let mut names = Vec::from_iter(names);
    names.sort_unstable();
    names.iter().for_each(|(target, name)| shader.annotations.set_name(*target, name));
    !names.is_empty()
}

/// By the result of each `DebugValue` whose variable has no memory: the value, and the name of what takes it.
pub fn values(shader: &Shader) -> FxHashMap<Id, (Id, String)> {
    let declarations = debug_instructions(shader).filter(|(_, call)| call.number == DECLARE);
    let declared: FxHashSet<Id> =
        declarations.filter_map(|(_, call)| call.arguments.first().copied()).collect();
    let undefined: FxHashSet<Id> =
        shader.instructions().filter(|one| one.op() == Op::Undef).map(|one| one.result).collect();
    let assigned = |(one, call): (&Instruction, view::Extended)| {
        let (VALUE, &[variable, value, _, ref indices @ ..]) = (call.number, call.arguments) else {
            return None;
        };
        let mut name = name_in(shader, variable).filter(|_| !declared.contains(&variable))?;
        if undefined.contains(&value) || !shader.types().is_data(shader.types().of(value)) {
            return None;
        }
        let mut ty = description(shader, variable).and_then(|own| own.arguments.get(1).copied());
        for &index in indices {
            let (part, inner) = part_of(shader, ty, shader.constants().bits(index));
            (name, ty) = (name + &part, inner);
        }
        Some((one.result, (value, name)))
    };
    debug_instructions(shader).filter_map(assigned).collect()
}
