//! Finds the loops that may be waiting: those whose end depends on what another invocation writes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::analysis::{CallGraph, Control, Flow, Loop, Provenance, reach, usage};
use crate::ir::parts::{Annotated, TypeInfo};
use crate::ir::{Block, Function, Shader};
use crate::passes::skipping::is_call_to;
use crate::spirv::view::{self, View};
use crate::spirv::{Decoration, Id, ImageOperands, Instruction, Intrinsic, Op, StorageClass};

/// The loops of one function that may wait. Both the function and the blocks go by their index.
pub struct WaitingLoops {
    pub function: usize,
    pub headers: FxHashSet<usize>,
}

/// Where barriers hear of an abort, a loop that passes one in every iteration is left out.
pub fn find(shader: &Shader, barriers_hear: bool) -> Vec<WaitingLoops> {
    let provenance = Provenance::new(shader);
    let reads = reads_of_other_invocations(shader, &provenance);
    let readers = CallGraph::new(shader).reaching(shader, |one| reads.contains(&one.result));
    let is_read = |one: &Instruction| reads.contains(&one.result) || is_call_to(one, &readers);

    let mut waiting = Vec::new();
    for index in shader.functions.indices_where(|function| readers.contains(&function.id())) {
        let function = &shader.functions[index];
        let whole = Flow::new(shader, function);
        let flow = without_aborts(shader, function, &whole);
        let code = LoopCode { shader, function, provenance: &provenance, control: Control::new(&flow), flow };
        let has_barrier = |block: usize| {
            function.blocks[block]
                .body
                .iter()
                .any(|one| crate::passes::abort::halt_together::is_workgroup_barrier(shader, one))
        };
        let hears = |block: usize| barriers_hear && has_barrier(block);
        let may_wait = |one: &Loop| whole.can_iterate(*one, hears) && code.ends_by(&whole, *one, is_read);
        let headers: FxHashSet<usize> = whole.loops().filter(may_wait).map(|one| one.header).collect();
        waiting.extend((!headers.is_empty()).then_some(WaitingLoops { function: index, headers }));
    }
    waiting
}

/// An assertion is no reason for a loop to end, so the arm of a branch that only aborts is cut off.
fn without_aborts(shader: &Shader, function: &Function, whole: &Flow) -> Flow {
    let aborts = |block: &Block| block.body.iter().any(|one| one.intrinsic() == Some(Intrinsic::PrintfAbort));
    let aborting: Vec<bool> = function.blocks.iter().map(aborts).collect();
    let is_end = |&block: &usize| whole.successors[block].is_empty() || whole.declared[block].len() == 2;
    let ends = (0..aborting.len()).filter(is_end).filter(|&block| !aborting[block]);
    let viable = reach(&whole.predecessors, ends, |block| !aborting[block]);
    let is_loop_merge: FxHashSet<usize> = whole.loops().map(|one| one.merge).collect();
    let mut flow = whole.taken(shader, function);
    flow.cut(|from, to| viable.contains(&from) && !viable.contains(&to) && !is_loop_merge.contains(&to));
    flow
}

struct LoopCode<'a> {
    shader: &'a Shader,
    function: &'a Function,
    provenance: &'a Provenance,
    flow: Flow,
    control: Control,
}

/// Something in a loop that its end may depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Dependence {
    Value(Id),
    /// Whether this block runs.
    Running(usize),
    /// Which way this block branches.
    Branch(usize),
    /// What the loop writes to this place.
    Memory(MemoryLocation),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum MemoryLocation {
    Local(Id),
    /// All that a callee may touch too.
    Global,
}

impl LoopCode<'_> {
    /// Whether the loop's end depends on an instruction in it that passes the test. One that has no
    /// end depends on all of them.
    fn ends_by(&self, whole: &Flow, one: Loop, test: impl Fn(&Instruction) -> bool) -> bool {
        let inside = whole.region(one.header, &[one.merge]);
        let code = || {
            inside
                .iter()
                .flat_map(|&block| self.function.blocks[block].body.iter().map(move |one| (block, one)))
        };
        if !code().any(|(_, one)| test(one)) {
            return false;
        }
        let mut sources: FxHashMap<Dependence, Vec<(usize, &Instruction)>> = FxHashMap::default();
        for (block, one) in code() {
            let written = self.places(one).into_iter().filter(|_| may_write(one)).map(Dependence::Memory);
            for effect in written.chain([Dependence::Value(one.result)]) {
                sources.entry(effect).or_default().push((block, one));
            }
        }

        let is_exit = |&&block: &&usize| {
            let (successors, is_reached) =
                (&self.flow.successors[block], !self.flow.predecessors[block].is_empty());
            is_reached && (successors.is_empty() || successors.contains(&one.merge))
        };
        let mut pending: Vec<Dependence> =
            inside.iter().filter(is_exit).map(|&block| Dependence::Branch(block)).collect();
        let has_no_end = pending.is_empty();
        let mut seen: FxHashSet<Dependence> = FxHashSet::default();
        while let Some(cause) = pending.pop() {
            match cause {
                _ if !seen.insert(cause) => {}
                Dependence::Running(block) => {
                    let controllers =
                        self.control.controllers(block).iter().filter(|block| inside.contains(block));
                    pending.extend(controllers.map(|&controller| Dependence::Branch(controller)));
                }
                Dependence::Branch(block) => {
                    pending.extend(self.function.blocks[block].condition().map(Dependence::Value));
                    pending.push(Dependence::Running(block));
                }
                Dependence::Value(_) | Dependence::Memory(_) => {
                    for &(block, source) in sources.get(&cause).into_iter().flatten() {
                        if test(source) {
                            return true;
                        }
                        pending.extend(
                            self.causes_of(source, &inside).into_iter().chain([Dependence::Running(block)]),
                        );
                    }
                }
            }
        }
        has_no_end
    }

    fn causes_of(&self, one: &Instruction, inside: &FxHashSet<usize>) -> Vec<Dependence> {
        let mut causes: Vec<Dependence> =
            one.possible_ids().filter(|id| id.is_some()).map(Dependence::Value).collect();
        match one.view() {
            View::Phi(phi) => {
                let parents = phi.incoming.iter().filter_map(|incoming| self.flow.index_of(incoming.parent));
                causes.extend(parents.filter(|parent| inside.contains(parent)).map(Dependence::Branch));
            }
            View::Store(_) | View::AccessChain(_) | View::ArrayLength(_) => {}
            _ => causes.extend(self.places(one).into_iter().map(Dependence::Memory)),
        }
        causes
    }

    /// The memory that an instruction may touch, other than what never changes.
    fn places(&self, one: &Instruction) -> Vec<MemoryLocation> {
        let types = self.shader.types();
        let place = |pointer: Id| {
            let root = self.provenance.path(pointer).root;
            let is_own_place = types.class_of(pointer) == types.class_of(root);
            match types.class_of(pointer)? {
                StorageClass::Function => Some(MemoryLocation::Local(root)),
                _ if is_own_place && usage::is_read_only(self.shader, root) => None,
                _ => Some(MemoryLocation::Global),
            }
        };
        let touches_any = matches!(one.op(), Op::FunctionCall | Op::ImageRead | Op::ImageWrite);
        one.possible_ids().filter_map(place).chain(touches_any.then_some(MemoryLocation::Global)).collect()
    }
}

fn may_write(one: &Instruction) -> bool {
    !matches!(
        one.view(),
        View::Load(_) | View::AccessChain(_) | View::ArrayLength(_) | View::ImageRead(_) | View::Print(_)
    )
}

/// The results of atomics and of volatile, coherent and shared reads. One that is never used, as
/// that of a plain `atomicAdd(total, 1)`, cannot be waited on and is left out.
fn reads_of_other_invocations(shader: &Shader, provenance: &Provenance) -> FxHashSet<Id> {
    let shared = shared_places(shader, provenance);
    let shared_texel = ImageOperands::VOLATILE_TEXEL | ImageOperands::NON_PRIVATE_TEXEL;
    let reads_others = |one: &&Instruction| match one.view() {
        View::Load(view::Load { pointer, access }) => {
            let is_shared = shared.contains(&pointer) || access.volatile || access.non_private;
            is_shared && shader.types().is_data(one.ty)
        }
        View::ImageRead(read) => {
            shared.contains(&read.image) || read.operands.is_some_and(|mask| mask.intersects(shared_texel))
        }
        View::Atomic(atomic) => atomic.reads(),
        _ => false,
    };
    let used: FxHashSet<Id> = shader.functions.instructions().flat_map(Instruction::ids).collect();
    let reads = shader.functions.instructions().filter(|one| !one.is_generated()).filter(reads_others);
    reads.map(|read| read.result).filter(|result| used.contains(result)).collect()
}

/// The pointers and images through which another invocation's writes may become visible.
fn shared_places(shader: &Shader, provenance: &Provenance) -> FxHashSet<Id> {
    let types = shader.types();
    let is_marked = |target: Annotated| {
        shader.annotations.has(target, Decoration::Coherent)
            || shader.annotations.has(target, Decoration::Volatile)
    };
    let has_marked_member = |&ty: &Id| match types.info(ty) {
        TypeInfo::Struct(members) => (0..members.len()).any(|member| is_marked((ty, member).into())),
        _ => false,
    };
    let marked_blocks: FxHashSet<Id> = types.all().filter(has_marked_member).collect();
    let is_shared = |&value: &Id| {
        is_marked(value.into())
            || types.class_of(value) == Some(StorageClass::Workgroup)
            || marked_blocks.contains(&types.without_arrays(types.pointee_of(value)))
    };
    let values = shader.instructions().filter(|one| one.ty.is_some()).map(|one| one.result);
    provenance.derived_from(values.filter(is_shared))
}
