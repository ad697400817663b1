//! Which blocks a whole workgroup runs in step: all of its invocations, or none.
//!
//! The answer is safe: a block counts as uniform only if that is shown. An invocation that aborts is
//! taken to stay with the others, as `halt_together` makes it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::anchors::{self, Anchors};
use super::{Control, Flow, Provenance, Relation, divergence, reach};
use crate::ir::parts::TypeInfo;
use crate::ir::{Function, Shader};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Intrinsic, Op, StorageClass};

/// What the analysis may take for granted.
#[derive(Clone, Copy)]
pub struct Premises<'a> {
    /// The instructions whose uniformity is in question. An arm that holds one counts even if it aborts.
    pub is_barrier: &'a dyn Fn(&Instruction) -> bool,
    pub trust: Trust,
}

/// What follows from the shader being valid: where one invocation comes to a barrier, all do.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    Nothing,
    /// The branches that decide a barrier. Its block is then uniform only if all that is around it is.
    Branches,
    /// Those, and the blocks that run with a barrier, wherever they stand.
    BranchesAndBlocks,
}

#[derive(Default)]
pub struct Uniformity {
    labels: FxHashSet<Id>,
}

impl Uniformity {
    pub fn new(shader: &Shader, premises: Premises) -> Self {
        let provenance = Provenance::new(shader);
        let mut graph = Dependences {
            shader,
            functions: shader.functions.iter().map(|one| (one.id(), one)).collect(),
            written: Written::new(shader, &provenance),
            provenance,
            debug_sets: shader.globals.debug_sets(),
            math_sets: shader.globals.imports(|name| name == "GLSL.std.450"),
            flows: Relation::default(),
            sources: Vec::new(),
        };
        let flows = Vec::from_iter(shader.functions.iter().map(|one| surviving_flow(shader, one, premises)));
        let controls = Vec::from_iter(flows.iter().map(Control::new));
        let find_anchors = || anchors::find(shader, &flows, &controls, premises.is_barrier);
        let anchors = match premises.trust {
            Trust::Nothing => Anchors::default(),
            Trust::Branches => Anchors { blocks: FxHashSet::default(), ..find_anchors() },
            Trust::BranchesAndBlocks => find_anchors(),
        };
        for (function, control) in shader.functions.iter().zip(&controls) {
            graph.add_control(function, control, &anchors);
            graph.add_data(function);
        }
        let divergent = graph.flows.downstream(graph.sources);
        let labels = shader.functions.iter().flat_map(|function| &function.blocks).map(|block| block.label);
        Self { labels: labels.filter(|label| !divergent.contains(label)).collect() }
    }

    /// False of a block that was added since.
    pub fn is_uniform(&self, label: Id) -> bool {
        self.labels.contains(&label)
    }
}

/// Without the ways into code from which nobody returns or comes to a barrier.
fn surviving_flow(shader: &Shader, function: &Function, premises: Premises) -> Flow {
    let mut flow = Flow::new(shader, function).taken(shader, function);
    let code = |block: usize| function.blocks[block].body.iter();
    let aborts = |block: usize| code(block).any(|one| one.intrinsic() == Some(Intrinsic::PrintfAbort));
    let is_goal = |&block: &usize| {
        let returns = flow.successors[block].is_empty() && !function.blocks[block].ends_in(Op::Unreachable);
        (returns && !aborts(block)) || code(block).any(premises.is_barrier)
    };
    let surviving =
        reach(&flow.predecessors, (0..function.blocks.len()).filter(is_goal), |block| !aborts(block));
    flow.cut(|_, to| !surviving.contains(&to));
    flow
}

/// What the author's code may change in buffers.
struct Written {
    members: FxHashSet<(Id, u64)>,
    /// Those in which it may be any member.
    variables: FxHashSet<Id>,
    through_references: bool,
}

/// The global variable that a pointer is into, and the member of its block.
fn member_of(shader: &Shader, provenance: &Provenance, pointer: Id) -> Option<(Id, u64)> {
    let path = provenance.path(pointer);
    let step =
        path.steps.iter().find(|step| matches!(shader.types().info(step.container), TypeInfo::Struct(_)))?;
    shader.globals.get(path.root).and(Some((path.root, shader.constants().bits(step.index)?)))
}

impl Written {
    fn new(shader: &Shader, provenance: &Provenance) -> Self {
        let (debug_sets, mut pointers) = (shader.globals.debug_sets(), Vec::new());
        for one in shader.functions.instructions().filter(|one| !one.is_generated()) {
            match one.view() {
                View::Store(store) => pointers.push(store.pointer),
                View::Load(_) | View::AccessChain(_) | View::ArrayLength(_) | View::Call(_) => {}
                _ if one.is_arithmetic() || one.is_of_set(&debug_sets) || one.is_line() => {}
                _ => pointers.extend(one.possible_ids()),
            }
        }
        let is_reference =
            |&id: &Id| shader.types().class_of(id) == Some(StorageClass::PhysicalStorageBuffer);
        let through_references = pointers.iter().any(is_reference);
        pointers.retain(|pointer| !is_reference(pointer));
        let members = pointers.iter().filter_map(|&pointer| member_of(shader, provenance, pointer)).collect();
        pointers.retain(|&pointer| member_of(shader, provenance, pointer).is_none());
        Self { members, variables: provenance.sources_of(pointers), through_references }
    }
}

/// A graph along which divergence spreads. A label stands for the flow through its block, a pointer for
/// what it points at too, and a function for what it returns.
struct Dependences<'a> {
    shader: &'a Shader,
    functions: FxHashMap<Id, &'a Function>,
    provenance: Provenance,
    written: Written,
    debug_sets: Vec<Id>,
    math_sets: Vec<Id>,
    flows: Relation,
    sources: Vec<Id>,
}

impl Dependences<'_> {
    fn add_control(&mut self, function: &Function, control: &Control, anchors: &Anchors) {
        let blocks = &function.blocks;
        for (index, block) in
            blocks.iter().enumerate().filter(|(_, one)| !anchors.blocks.contains(&one.label))
        {
            if control.always_runs(index) {
                self.flows.add(blocks[0].label, block.label);
            }
            for controller in control.controllers(index).iter().map(|&controller| &blocks[controller]) {
                self.flows.add(controller.label, block.label);
                if let Some(condition) = controller.condition()
                    && !anchors.branches.contains(&controller.label)
                {
                    self.flows.add(condition, block.label);
                }
            }
        }
        for block in blocks {
            let callees = block.body.iter().filter_map(view::Call::of).map(|call| call.function);
            let starts =
                callees.filter_map(|callee| Some(self.functions.get(&callee)?.blocks.first()?.label));
            for start in starts.filter(|start| !anchors.blocks.contains(start)) {
                self.flows.add(block.label, start);
            }
        }
    }

    fn add_data(&mut self, function: &Function) {
        let conditions: FxHashMap<Id, Id> =
            function.blocks.iter().filter_map(|block| Some((block.label, block.condition()?))).collect();
        for block in &function.blocks {
            for one in &block.body {
                // Invocations may leave a loop with the values of different iterations.
                if one.result.is_some() {
                    self.flows.add(block.label, one.result);
                    one.ids().for_each(|operand| self.flows.add(operand, one.result));
                }
                match one.view() {
                    View::Phi(phi) => {
                        let choices = phi.incoming.iter().filter_map(|from| conditions.get(&from.parent));
                        choices.for_each(|&condition| self.flows.add(condition, one.result));
                    }
                    View::Store(store) => {
                        self.add_store(store.pointer, [store.pointer, store.value, block.label])
                    }
                    View::ReturnValue(returned) => {
                        self.flows.add(returned.value, function.id());
                        self.flows.add(block.label, function.id());
                    }
                    View::Call(call) => self.add_arguments(call),
                    View::Load(load) if self.reads_alike(load.pointer) => {}
                    View::Variable(_) | View::AccessChain(_) | View::ArrayLength(_) => {}
                    _ if one.is_of_set(&self.debug_sets) || one.is_line() => {}
                    _ => self.add_other(one),
                }
            }
        }
    }

    /// What does more than compute may give anything, and may write anything through a pointer.
    fn add_other(&mut self, one: &Instruction) {
        let own_places = Vec::from_iter(one.possible_ids().filter(|&id| self.is_invocations_own(id)));
        let only_computes = one.is_arithmetic() || one.is_of_set(&self.math_sets) || one.op() == Op::Undef;
        if !only_computes || !own_places.is_empty() {
            let result = one.presumed_type_and_result().map_or(one.result, |[_, result]| result);
            self.sources.extend(result.is_some().then_some(result));
            self.sources.extend(own_places.into_iter().map(|place| self.provenance.path(place).root));
        }
    }

    fn add_store(&mut self, pointer: Id, causes: [Id; 3]) {
        if self.is_invocations_own(pointer) {
            let root = self.provenance.path(pointer).root;
            causes.into_iter().for_each(|cause| self.flows.add(cause, root));
        }
    }

    fn add_arguments(&mut self, call: view::Call) {
        let Some(&callee) = self.functions.get(&call.function) else { return };
        for (&argument, parameter) in call.arguments.iter().zip(callee.parameters()) {
            self.flows.add(argument, parameter.result);
            self.add_store(argument, [parameter.result; 3]);
        }
    }

    fn is_invocations_own(&self, pointer: Id) -> bool {
        matches!(self.shader.types().class_of(pointer), Some(StorageClass::Function | StorageClass::Private))
    }

    /// Whether all invocations get one value through a pointer, if that is uniform.
    fn reads_alike(&self, pointer: Id) -> bool {
        let root = self.provenance.path(pointer).root;
        match self.shader.types().class_of(pointer) {
            Some(StorageClass::Function | StorageClass::Private | StorageClass::PushConstant) => true,
            Some(StorageClass::Input) => divergence::is_common_input(self.shader, root),
            Some(StorageClass::Uniform) if super::usage::is_read_only(self.shader, root) => true,
            Some(StorageClass::Uniform | StorageClass::StorageBuffer) => {
                let member = member_of(self.shader, &self.provenance, pointer);
                member.is_some_and(|member| !self.written.members.contains(&member))
                    && !self.written.variables.contains(&root)
            }
            Some(StorageClass::PhysicalStorageBuffer) => !self.written.through_references,
            _ => false,
        }
    }
}
