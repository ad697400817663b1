//! Finds the variables and values that may be unwritten. Only those get shadows, so most code pays nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::roles::{OperandRole, Roles, local_root};
use super::shadows::{can_shadow, can_shadow_whole};
use crate::ir::analysis::{Dominators, Flow, Provenance, Relation};
use crate::ir::parts::TypeInfo;
use crate::ir::{Function, Shader};
use crate::passes::sanitize::{Check, Checks};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, MathOp, Op, StorageClass};

#[derive(Default)]
pub struct UninitAnalysis {
    pub roles: Roles,
    /// Variables, pointer parameters and values, in the order of their ids.
    pub tracked: Vec<Id>,
    /// Variables that may be read unwritten, and whose uses cannot all be followed.
    pub left_out: FxHashSet<Id>,
}

/// The code that may run.
struct Code<'a> {
    shader: &'a Shader,
    functions: &'a [&'a Function],
    provenance: &'a Provenance,
    debug_sets: Vec<Id>,
}

/// The pointer through which `modf` or `frexp` gives its second result.
pub fn second_result(math_sets: &[Id], instruction: &Instruction) -> Option<Id> {
    let call = view::Extended::of(instruction).filter(|call| math_sets.contains(&call.set))?;
    matches!(MathOp::from_u32(call.number)?, MathOp::Modf | MathOp::Frexp).then_some(*call.arguments.get(1)?)
}

impl UninitAnalysis {
    /// `roots` are the entry points' functions.
    pub fn new(
        shader: &Shader,
        functions: &[&Function],
        roots: &[Id],
        provenance: &Provenance,
        checks: Checks,
    ) -> Self {
        if !checks.contains(Check::Uninit) {
            return Self::default();
        }
        let code = Code { shader, functions, provenance, debug_sets: shader.globals.debug_sets() };
        let passings = code.passings();
        let mut roles = code.roles(&passings);

        let is_undef = |one: &&Instruction| one.op() == Op::Undef && can_shadow_whole(shader, one.ty);
        let all = shader.globals.declarations().iter().chain(code.instructions());
        let undefs: Vec<Id> = all.filter(is_undef).map(|one| one.result).collect();
        roles.from_undef = code.flows(&roles, &passings, true).downstream(undefs.iter().copied());

        let locals = functions.iter().flat_map(|function| code.unset_locals(function));
        let unset = locals
            .chain(code.unset_globals(roots))
            .filter(|&one| can_shadow(shader, shader.types().pointee_of(one)));
        let (left_out, followed): (FxHashSet<Id>, FxHashSet<Id>) =
            unset.partition(|one| roles.escaped.contains(one));
        let tracked = code.flows(&roles, &passings, false).downstream(followed.into_iter().chain(undefs));
        let mut tracked = Vec::from_iter(tracked);
        tracked.sort_unstable();
        Self { roles, tracked, left_out }
    }
}

impl<'a> Code<'a> {
    fn is_authored(&self, one: &Instruction) -> bool {
        !one.is_generated() && !one.is_of_set(&self.debug_sets)
    }

    fn instructions(&self) -> impl Iterator<Item = &'a Instruction> {
        self.functions.iter().flat_map(|function| function.instructions()).filter(|one| self.is_authored(one))
    }

    fn root_of(&self, pointer: Id) -> Option<Id> {
        local_root(self.shader, self.provenance, pointer)
    }

    /// Each local pointer that is an argument, with its parameter.
    fn passings(&self) -> Vec<(Id, Id)> {
        let by_id: FxHashMap<Id, &Function> = self.functions.iter().map(|&one| (one.id(), one)).collect();
        let mut passings: Vec<(Id, Id)> = Vec::new();
        for call in self.instructions().filter_map(view::Call::of) {
            let parameters = by_id.get(&call.function).into_iter().flat_map(|callee| callee.parameters());
            let pairs = call
                .arguments
                .iter()
                .zip(parameters)
                .map(|(&argument, parameter)| (argument, parameter.result));
            passings.extend(pairs.filter(|&(argument, _)| self.root_of(argument).is_some()));
        }
        passings
    }

    fn roles(&self, passings: &[(Id, Id)]) -> Roles {
        let (shader, mut roles) =
            (self.shader, Roles { escaped: self.escaped(passings), ..Roles::default() });
        let is_unnamed = |argument: Id| {
            shader
                .annotations
                .name(argument)
                .is_none_or(|name| name.trim_end_matches(|c: char| c == '_' || c.is_ascii_digit()) == "param")
        };
        let passed: FxHashMap<Id, Id> =
            passings.iter().copied().filter(|&(argument, _)| is_unnamed(argument)).collect();
        for instruction in self.instructions() {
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

    fn escaped(&self, passings: &[(Id, Id)]) -> FxHashSet<Id> {
        let (shader, types) = (self.shader, self.shader.types());
        let math_sets = shader.globals.imports(|name| name == "GLSL.std.450");
        let mut escapes: Vec<Id> = Vec::new();
        for instruction in shader
            .globals
            .declarations()
            .iter()
            .filter(|one| one.op() == Op::Variable)
            .chain(self.instructions())
        {
            let can_follow = |pointer: Id| match instruction.view() {
                View::AccessChain(chain) => chain.element.is_none(),
                View::CopyValue(_) | View::Call(_) => true,
                View::Load(_) | View::Store(_) => can_shadow_whole(shader, types.pointee_of(pointer)),
                _ => second_result(&math_sets, instruction) == Some(pointer),
            };
            let pointers = instruction.possible_ids().filter(|&id| types.class_of(id).is_some());
            escapes.extend(
                pointers.filter(|&pointer| !can_follow(pointer)).filter_map(|pointer| self.root_of(pointer)),
            );
            if let Some(root) = self.root_of(instruction.result).filter(|&root| root == instruction.result) {
                let can_start = match view::Variable::of(instruction) {
                    Some(view::Variable { initializer: Some(_), .. }) => {
                        can_shadow_whole(shader, types.pointee_of(root))
                    }
                    _ => matches!(instruction.op(), Op::Variable | Op::FunctionParameter),
                };
                escapes.extend((!can_start || !can_shadow(shader, types.pointee_of(root))).then_some(root));
            }
        }
        let mut sharing = Relation::default();
        for &(argument, parameter) in passings {
            let root = self.provenance.path(argument).root;
            escapes.extend((root != argument).then_some(root));
            sharing.add(root, parameter);
            sharing.add(parameter, root);
        }
        sharing.downstream(escapes)
    }

    /// From each thing to those whose shadows it may spoil. A scalar that settles spoils none.
    fn flows(&self, roles: &Roles, passings: &[(Id, Id)], settles_nothing: bool) -> Relation {
        let (types, mut flows) = (self.shader.types(), Relation::default());
        for instruction in self.instructions() {
            if let Some(root) = view::Load::of(instruction).and_then(|load| self.root_of(load.pointer)) {
                flows.add(root, instruction.result);
            }
            let stored_to = view::Store::of(instruction).and_then(|store| self.root_of(store.pointer));
            for operand in
                instruction.ids().filter(|&id| types.of(id).is_some() && types.is_data(types.of(id)))
            {
                let is_scalar = matches!(types.info(types.of(operand)), TypeInfo::Scalar(_));
                let role = roles.of(self.shader, self.provenance, instruction, operand);
                if role == OperandRole::Carries
                    || (role == OperandRole::Settles && (settles_nothing || !is_scalar))
                {
                    flows.add(operand, stored_to.unwrap_or(instruction.result));
                }
            }
        }
        // A parameter has a shadow in every call or in none.
        for &(argument, parameter) in passings {
            flows.add(argument, parameter);
            flows.add(parameter, argument);
        }
        flows
    }

    /// Those that may be read, or passed, with no store of the whole before.
    fn unset_locals(&self, function: &Function) -> FxHashSet<Id> {
        let dominators = Dominators::new(&Flow::new(self.shader, function));
        // The blocks that store each, so far. A block's dominators come before it.
        let mut stores: FxHashMap<Id, Vec<usize>> = FxHashMap::default();
        let mut unset: FxHashSet<Id> = FxHashSet::default();
        for (index, block) in function.blocks.iter().enumerate() {
            for instruction in block.body.iter().filter(|one| self.is_authored(one)) {
                match instruction.view() {
                    View::Variable(view::Variable { initializer: None, .. }) => {
                        _ = stores.insert(instruction.result, Vec::new())
                    }
                    View::Store(store) => {
                        stores.get_mut(&store.pointer).into_iter().for_each(|blocks| blocks.push(index))
                    }
                    View::AccessChain(_) | View::CopyValue(_) => {}
                    _ => {
                        let is_set = |blocks: &Vec<usize>| {
                            blocks.iter().any(|&store| dominators.dominates(store, index))
                        };
                        let roots = instruction.ids().filter_map(|id| self.root_of(id));
                        unset.extend(
                            roots.filter(|root| stores.get(root).is_some_and(|blocks| !is_set(blocks))),
                        );
                    }
                }
            }
        }
        unset
    }

    /// The private variables that some entry point does not store before all else, as glslang's initializers do.
    fn unset_globals(&self, roots: &[Id]) -> Vec<Id> {
        let is_bare = |one: &&Instruction| {
            view::Variable::of(one)
                .is_some_and(|one| one.class == StorageClass::Private && one.initializer.is_none())
        };
        let set_first: Vec<FxHashSet<Id>> = self
            .functions
            .iter()
            .filter(|one| roots.contains(&one.id()))
            .map(|entry| self.set_first(entry))
            .collect();
        let bare = self.shader.globals.declarations().iter().filter(is_bare).map(|one| one.result);
        bare.filter(|variable| !set_first.iter().all(|set| set.contains(variable))).collect()
    }

    fn set_first(&self, entry: &Function) -> FxHashSet<Id> {
        let (mut set, mut used) = (FxHashSet::default(), FxHashSet::default());
        let code = entry
            .blocks
            .first()
            .into_iter()
            .flat_map(|block| &block.body)
            .filter(|one| self.is_authored(one));
        for instruction in code.take_while(|one| one.op() != Op::FunctionCall) {
            set.extend(
                view::Store::of(instruction)
                    .map(|store| store.pointer)
                    .filter(|pointer| !used.contains(pointer)),
            );
            used.extend(instruction.ids());
        }
        set
    }
}
