//! Finds the variables and values that may be bad. Only those get shadows, so most code pays nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::is_across_lanes;
use super::outputs::Port;
use super::roles::{OperandRole, Roles};
use super::unset::Unset;
use super::words::can_shadow;
use crate::ir::analysis::Relation;
use crate::ir::parts::TypeInfo;
use crate::ir::{Function, Stage};
use crate::passes::sanitize::Check;
use crate::passes::sanitize::pass::code::Code;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, MathOp, Op, StorageClass};

pub struct Survey {
    pub roles: Roles,
    /// Variables, parameters and values. A function stands for what it returns.
    pub tainted: FxHashSet<Id>,
    pub unwritten: FxHashSet<Id>,
    pub unset: Unset,
    pub ports: Vec<Port>,
    /// The values that a colour or a position may be made from.
    pub shown_values: FxHashSet<Id>,
    /// How many sinks may get a bad value, and how many places that makes once calls are inlined.
    pub sinks: u32,
    pub sink_copies: u32,
}

/// The pointer through which `modf` or `frexp` gives its second result.
pub fn second_result(math_sets: &[Id], instruction: &Instruction) -> Option<Id> {
    let call = view::Extended::of(instruction).filter(|call| math_sets.contains(&call.set))?;
    matches!(MathOp::from_u32(call.number)?, MathOp::Modf | MathOp::Frexp).then_some(*call.arguments.get(1)?)
}

impl Survey {
    /// `spoiled` are the values that are born bad in this run.
    pub fn new(code: &Code, spoiled: impl IntoIterator<Item = Id>) -> Self {
        let (shader, checks) = (code.shader, code.settings.sanitize.checks);
        let is_simple =
            |stage: Option<Stage>| matches!(stage, Some(Stage::Compute | Stage::Vertex | Stage::Fragment));
        let follows_outputs = code.entries.iter().all(|entry| is_simple(entry.stage));
        let passings = passings(code);
        let mut roles = roles(code, &passings, follows_outputs);
        let ports = if follows_outputs { ports(code, &roles) } else { Vec::new() };

        let (mut unset, mut unwritten) = (Unset::default(), FxHashSet::default());
        if checks.contains(Check::Uninit) {
            let is_undef = |one: &&Instruction| one.op() == Op::Undef && can_shadow(shader, one.ty);
            let all = shader.globals.declarations().iter().chain(code.instructions());
            let undefs = Vec::from_iter(all.filter(is_undef).map(|one| one.result));
            let moves = |roles: &Roles, settles_nothing: bool| {
                flows(code, roles, &passings, |instruction, operand| {
                    let is_scalar =
                        matches!(shader.types().info(shader.types().of(operand)), TypeInfo::Scalar(_));
                    match roles.of(shader, code.provenance, instruction, operand) {
                        OperandRole::Settles => settles_nothing || !is_scalar,
                        role => role == OperandRole::Carries,
                    }
                })
            };
            roles.from_undef = moves(&roles, true).downstream(undefs.iter().copied());
            unset = Unset::find(code, &roles, &ports);
            unwritten = moves(&roles, false).downstream(unset.variables.iter().copied().chain(undefs));
        }

        let sink = |instruction: &Instruction, operand: Id| {
            roles.sink(shader, code.provenance, instruction, operand)
        };
        let spoils =
            flows(code, &roles, &passings, |instruction, operand| sink(instruction, operand).is_none());
        let shown = ports.iter().filter(|port| port.shows_nans() && checks.contains(Check::Nan));
        let shown_values = spoils.upstream(shown.map(|port| port.variable));
        let tainted = spoils.downstream(spoiled);

        let (mut sinks, mut sink_copies) = (0, 0_u32);
        for function in code.functions() {
            for one in code.instructions_of(function) {
                let bad = || one.ids().filter(|operand| tainted.contains(operand) && code.is_value(*operand));
                let own = bad().filter(|&operand| sink(one, operand).is_some()).count() as u32;
                let is_to_an_output = view::Store::of(one).is_some_and(|store| {
                    shader.types().class_of(store.pointer) == Some(StorageClass::Output)
                });
                sinks += own + u32::from(is_to_an_output);
                let leaves_outputs =
                    one.op() == Op::Return && ports.iter().any(|port| port.entry == function.id());
                if own > 0 || leaves_outputs || (is_across_lanes(one) && bad().next().is_some()) {
                    sink_copies = sink_copies.saturating_add(code.copies[&function.id()]);
                }
            }
        }
        Self { roles, tainted, unwritten, unset, ports, shown_values, sinks, sink_copies }
    }
}

fn ports(code: &Code, roles: &Roles) -> Vec<Port> {
    let mut ports = Vec::from_iter(code.entries.iter().flat_map(|entry| Port::all_of(code.shader, entry)));
    ports.retain(|port| !roles.escaped.contains(&port.variable));
    for store in code.instructions().filter_map(view::Store::of) {
        ports
            .iter_mut()
            .for_each(|port| port.is_stored |= port.is_changed_by(code.shader, code.provenance, store));
    }
    ports
}

/// Each argument, with its parameter.
fn passings(code: &Code) -> Vec<(Id, Id)> {
    let by_id: FxHashMap<Id, &Function> = code.functions().map(|one| (one.id(), one)).collect();
    let mut passings: Vec<(Id, Id)> = Vec::new();
    for call in code.instructions().filter_map(view::Call::of) {
        let parameters = by_id.get(&call.function).into_iter().flat_map(|callee| callee.parameters());
        passings.extend(call.arguments.iter().zip(parameters).map(|(&argument, own)| (argument, own.result)));
    }
    passings
}

fn roles(code: &Code, passings: &[(Id, Id)], follows_outputs: bool) -> Roles {
    let (shader, mut roles) = (code.shader, Roles { follows_outputs, ..Roles::default() });
    let of_pointers = passings
        .iter()
        .copied()
        .filter(|&(argument, _)| roles.own_root(shader, code.provenance, argument).is_some());
    let of_pointers = Vec::from_iter(of_pointers);
    roles.escaped = escaped(code, &roles, &of_pointers);
    let is_unnamed = |argument: Id| {
        shader
            .annotations
            .name(argument)
            .is_none_or(|name| name.trim_end_matches(|c: char| c == '_' || c.is_ascii_digit()) == "param")
    };
    let passed: FxHashMap<Id, Id> =
        of_pointers.into_iter().filter(|&(argument, _)| is_unnamed(argument)).collect();
    for instruction in code.instructions() {
        match instruction.view() {
            View::Load(load) if passed.contains_key(&load.pointer) => {
                roles.temporaries.insert(load.pointer, passed[&load.pointer]);
                roles.copied_out.insert(instruction.result);
            }
            View::Load(_) | View::Phi(_) => _ = roles.read.insert(instruction.result),
            View::Extract(view::Extract { composite, .. }) => {
                let is_aggregate = matches!(
                    shader.types().info(shader.types().of(composite)),
                    TypeInfo::Struct(_) | TypeInfo::Array { .. }
                );
                let whole = roles.wholes.get(&composite).copied().or(is_aggregate.then_some(composite));
                roles.wholes.extend(whole.map(|whole| (instruction.result, whole)));
            }
            _ => {}
        }
    }
    roles
}

/// `passings` are those of pointers into an invocation's own memory.
fn escaped(code: &Code, roles: &Roles, passings: &[(Id, Id)]) -> FxHashSet<Id> {
    let (shader, types) = (code.shader, code.shader.types());
    let root_of = |pointer: Id| roles.own_root(shader, code.provenance, pointer);
    let math_sets = shader.globals.imports(|name| name == "GLSL.std.450");
    let mut escapes: Vec<Id> = Vec::new();
    let variables = shader.globals.declarations().iter().filter(|one| one.op() == Op::Variable);
    for instruction in variables.chain(code.instructions()) {
        let can_follow = |pointer: Id| match instruction.view() {
            View::AccessChain(chain) => chain.element.is_none(),
            View::CopyValue(_) | View::Call(_) | View::Load(_) => true,
            View::Store(store) => store.value != pointer,
            _ => second_result(&math_sets, instruction) == Some(pointer),
        };
        let pointers = instruction.possible_ids().filter(|&id| types.class_of(id).is_some());
        escapes.extend(pointers.filter(|&pointer| !can_follow(pointer)).filter_map(root_of));
        if let Some(root) = root_of(instruction.result).filter(|&root| root == instruction.result) {
            let can_start = matches!(instruction.op(), Op::Variable | Op::FunctionParameter);
            escapes.extend((!can_start || !can_shadow(shader, types.pointee_of(root))).then_some(root));
        }
    }
    let mut sharing = Relation::default();
    for &(argument, parameter) in passings {
        let root = code.provenance.path(argument).root;
        escapes.extend((root != argument).then_some(root));
        sharing.add(root, parameter);
        sharing.add(parameter, root);
    }
    sharing.downstream(escapes)
}

/// From each thing to those whose shadows it may spoil. `goes_on` says whether an operand does.
fn flows(
    code: &Code,
    roles: &Roles,
    passings: &[(Id, Id)],
    goes_on: impl Fn(&Instruction, Id) -> bool,
) -> Relation {
    let (shader, mut flows) = (code.shader, Relation::default());
    let root_of = |pointer: Id| {
        roles.own_root(shader, code.provenance, pointer).filter(|root| !roles.escaped.contains(root))
    };
    let mut passed: FxHashSet<Id> = FxHashSet::default();
    for function in code.functions() {
        for instruction in code.instructions_of(function) {
            let operands = instruction.ids().filter(|&id| code.is_value(id) && goes_on(instruction, id));
            let target = match instruction.view() {
                View::Store(store) => root_of(store.pointer),
                View::ReturnValue(_) => Some(function.id()),
                View::Load(load) => {
                    root_of(load.pointer).into_iter().for_each(|root| flows.add(root, instruction.result));
                    continue;
                }
                View::Call(call) => {
                    flows.add(call.function, instruction.result);
                    passed.extend(operands);
                    continue;
                }
                _ => Some(instruction.result).filter(|_| can_shadow(shader, instruction.ty)),
            };
            if let Some(target) = target {
                operands.for_each(|operand| flows.add(operand, target));
            }
        }
    }
    for &(argument, parameter) in passings {
        let is_own_pointer = root_of(argument).is_some();
        if is_own_pointer || passed.contains(&argument) {
            flows.add(argument, parameter);
        }
        // Such a parameter has a shadow in every call or in none.
        if is_own_pointer {
            flows.add(parameter, argument);
        }
    }
    flows
}
