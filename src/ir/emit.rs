//! Writes instructions and structured control flow into a function.
//!
//! This is the passes' own builder: it works on bare ids and trusts its caller with types.

use super::lines::Line;
use super::parts::{Declare, Types};
use super::{Block, Function, Shader};
use crate::format::Scalar;
use crate::spirv::view::{self, Access, Encode, Incoming, Operation};
use crate::spirv::{Id, Instruction, Intrinsic, LoopControl, Op};

/// An id, or a `u32` that becomes a constant.
pub trait IntoId: Copy {
    fn into_id(self, e: &mut Emitter) -> Id;
}

impl IntoId for Id {
    fn into_id(self, _: &mut Emitter) -> Id {
        self
    }
}

impl IntoId for u32 {
    fn into_id(self, e: &mut Emitter) -> Id {
        e.declare().const_u32(self)
    }
}

/// An `if` that is still open.
pub struct OpenIf {
    otherwise: Id,
    merge: Id,
    /// The block that the first arm ended in, once it has.
    then_end: Option<Id>,
}

/// The last blocks of an `if`'s two arms, for phis.
#[derive(Clone, Copy)]
pub struct Arms {
    then_end: Id,
    else_end: Id,
}

pub struct Emitter<'a> {
    /// While a function is being rewritten, its blocks are not in here.
    pub shader: &'a mut Shader,
    /// The source line of the instruction being visited, which new printf calls are given.
    pub line: Line,
    pub(super) finished: Vec<Block>,
    pub(super) current: Block,
    /// Local variables that were added. They go to the first block at the end.
    new_variables: Vec<Instruction>,
    /// The local variables that the function had.
    pub(super) own_variables: Vec<Id>,
}

impl Shader {
    /// Adds a function. `body` is given the parameters, and gives the result if there is one.
    pub(crate) fn add_function(
        &mut self,
        name: &str,
        returns: Option<Scalar>,
        parameter_types: &[Id],
        body: impl FnOnce(&mut Emitter, &[Id]) -> Option<Id>,
    ) -> Id {
        let result = match returns {
            Some(scalar) => self.declare().scalar_type(scalar),
            None => self.declare().void_type(),
        };
        let signature = self.declare().ty(view::TypeFunction { result, parameters: parameter_types });
        let id = self.ids.fresh();
        let mut function =
            Function::new(Instruction::value(result, id, view::Function { control: 0, signature }));
        for &ty in parameter_types {
            function.head.push(Instruction::value(ty, self.ids.fresh(), Op::FunctionParameter));
        }
        for instruction in function.instructions() {
            self.ids.note(instruction, &self.globals);
        }

        let parameters: Vec<Id> = function.parameters().map(|parameter| parameter.result).collect();
        let first_label = self.ids.fresh();
        let mut e = Emitter::new(self, first_label);
        match body(&mut e, &parameters) {
            Some(value) => e.effect(view::ReturnValue { value }),
            None => e.effect(Op::Return),
        }
        e.start_block(Id::NONE);
        function.blocks = std::mem::take(&mut e.finished);
        e.place_new_variables(&mut function.blocks);
        self.annotations.set_name(id, name);
        self.functions.push(function);
        id
    }
}

/// Single instructions.
impl<'a> Emitter<'a> {
    pub(super) fn new(shader: &'a mut Shader, label: Id) -> Self {
        Self {
            shader,
            line: Line::default(),
            finished: Vec::new(),
            current: Block::new(label, Vec::new()),
            new_variables: Vec::new(),
            own_variables: Vec::new(),
        }
    }

    pub fn types(&self) -> Types<'_> {
        self.shader.types()
    }

    pub fn declare(&mut self) -> Declare<'_> {
        self.shader.declare()
    }

    pub fn fresh_id(&mut self) -> Id {
        self.shader.ids.fresh()
    }

    pub fn push(&mut self, instruction: Instruction) {
        self.shader.ids.note(&instruction, &self.shader.globals);
        if instruction.op() == Op::Variable {
            self.own_variables.push(instruction.result);
        }
        self.current.body.push(instruction);
    }

    /// An instruction with no result.
    pub fn effect(&mut self, view: impl Encode) {
        self.push(Instruction::effect(view));
    }

    /// An instruction with a new result of type `ty`.
    pub fn value(&mut self, ty: Id, view: impl Encode) -> Id {
        let result = self.fresh_id();
        self.push(Instruction::value(ty, result, view));
        result
    }

    /// An instruction whose result is a scalar, or a vector of `count`.
    pub fn typed(&mut self, scalar: Scalar, count: u32, view: impl Encode) -> Id {
        let ty = self.declare().vector_type(scalar, count);
        self.value(ty, view)
    }

    /// An operation on one value, such as a conversion, whose result is a scalar or a vector of `count`.
    pub fn unary(&mut self, op: Op, scalar: Scalar, count: u32, value: Id) -> Id {
        self.typed(scalar, count, Operation(op, &[value]))
    }

    /// An operation whose result has the type of its first operand.
    pub fn binary(&mut self, op: Op, a: impl IntoId, b: impl IntoId) -> Id {
        let (a, b) = (a.into_id(self), b.into_id(self));
        self.value(self.types().of(a), Operation(op, &[a, b]))
    }

    /// A constant of a scalar's or a vector's type.
    pub fn constant_like(&mut self, value: Id, bits: u64) -> Id {
        let (scalar, count) = self.types().shape_of(value).unwrap_or((Scalar::U32, 1));
        // A narrow constant's word is sign-extended.
        let bits = if scalar.is_signed() {
            crate::format::sign_extend(bits, scalar.bits()) as u64
        } else {
            scalar.truncate(bits)
        };
        self.declare().splat(scalar, bits, count)
    }

    /// A comparison of two scalars.
    pub fn compare(&mut self, op: Op, a: impl IntoId, b: impl IntoId) -> Id {
        let (a, b) = (a.into_id(self), b.into_id(self));
        self.typed(Scalar::Bool, 1, Operation(op, &[a, b]))
    }

    pub fn select(&mut self, condition: Id, then: impl IntoId, otherwise: impl IntoId) -> Id {
        let (then, otherwise) = (then.into_id(self), otherwise.into_id(self));
        self.value(self.types().of(then), view::Select { condition, then, otherwise })
    }

    pub fn extract(&mut self, composite: Id, index: u32) -> Id {
        let ty = self.types().child(self.types().of(composite), index as usize);
        self.value(ty, view::Extract { composite, indices: &[index] })
    }

    pub fn construct(&mut self, ty: Id, parts: &[Id]) -> Id {
        self.value(ty, view::Construct { parts })
    }

    pub fn load(&mut self, pointer: Id) -> Id {
        self.value(self.types().pointee_of(pointer), view::Load { pointer, access: Access::default() })
    }

    pub fn store(&mut self, pointer: Id, value: Id) {
        self.effect(view::Store { pointer, value, access: Access::default() });
    }

    pub fn call(&mut self, function: Id, arguments: &[Id]) -> Id {
        self.value(self.types().of(function), view::Call { function, arguments })
    }

    /// A call that gives the result of the instruction which it replaces.
    pub fn call_as(&mut self, result: Id, function: Id, arguments: &[Id]) {
        self.push(Instruction::value(self.types().of(function), result, view::Call { function, arguments }));
    }

    pub fn halt(&mut self) {
        let void = self.declare().void_type();
        self.value(void, Intrinsic::Halt);
    }

    /// A local variable that is given this value here.
    pub fn local_holding(&mut self, first: Id) -> Id {
        let variable = self.local_variable(self.types().of(first));
        self.store(variable, first);
        variable
    }

    pub fn local_variable(&mut self, ty: Id) -> Id {
        let variable = self.shader.new_local_variable(ty);
        let result = variable.result;
        self.new_variables.push(variable);
        result
    }

    /// Ends the emitter's work on a function whose blocks these are.
    pub(super) fn place_new_variables(self, blocks: &mut [Block]) {
        if let Some(first) = blocks.first_mut() {
            first.body.splice(..0, self.new_variables);
        }
    }
}

/// Control flow.
impl Emitter<'_> {
    /// Takes back the merge instruction, if one was just pushed.
    pub fn take_merge(&mut self) -> Option<Instruction> {
        self.current.body.pop_if(|last| last.is_merge())
    }

    /// Ends the current block, which must have its terminator, and returns its label.
    pub(super) fn start_block(&mut self, label: Id) -> Id {
        let ended = std::mem::replace(&mut self.current, Block::new(label, Vec::new()));
        let ended_label = ended.label;
        self.finished.push(ended);
        ended_label
    }

    /// Branches to `target`, goes on in a block labelled `next`, and returns the label of the one that ended.
    pub(super) fn jump(&mut self, target: Id, next: Id) -> Id {
        self.effect(view::Branch { target });
        self.start_block(next)
    }

    /// Opens a selection, and goes on in the arm that is taken when the condition holds.
    fn fork(&mut self, condition: Id, otherwise: Id, merge: Id) {
        let then = self.fresh_id();
        self.effect(view::SelectionMerge { merge, control: 0 });
        self.effect(view::BranchIf { condition, then, otherwise, weights: &[] });
        self.start_block(then);
    }

    /// A loop that goes round again while what `body` gives holds.
    pub fn do_while(&mut self, control: LoopControl, body: impl FnOnce(&mut Self) -> Id) {
        let [header, first, continuing, merge] = [(); 4].map(|()| self.fresh_id());
        self.jump(header, header);
        self.effect(view::LoopMerge { merge, continuing, control: control.bits(), parameters: &[] });
        self.jump(first, first);
        let condition = body(self);
        self.jump(continuing, continuing);
        self.effect(view::BranchIf { condition, then: header, otherwise: merge, weights: &[] });
        self.start_block(merge);
    }

    pub fn push_if(&mut self, condition: Id) -> OpenIf {
        let open = OpenIf { otherwise: self.fresh_id(), merge: self.fresh_id(), then_end: None };
        self.fork(condition, open.otherwise, open.merge);
        open
    }

    /// Starts the second arm, unless it has begun, and returns the block that ended the first.
    pub fn push_else(&mut self, open: &mut OpenIf) -> Id {
        *open.then_end.get_or_insert_with(|| self.jump(open.merge, open.otherwise))
    }

    pub fn pop_if(&mut self, mut open: OpenIf) -> Arms {
        let then_end = self.push_else(&mut open);
        let else_end = self.jump(open.merge, open.merge);
        Arms { then_end, else_end }
    }

    /// A phi with the given result id, for the block that `pop_if` began. It joins the phis there.
    pub fn phi_as(&mut self, result: Id, arms: Arms, then: Id, otherwise: Id) {
        let incoming = &[
            Incoming { value: then, parent: arms.then_end },
            Incoming { value: otherwise, parent: arms.else_end },
        ];
        self.push(Instruction::value(self.types().of(then), result, view::Phi { incoming }));
        self.current.body.sort_by_key(|instruction| instruction.op() != Op::Phi);
    }

    pub fn if_then(&mut self, condition: Id, then: impl FnOnce(&mut Self)) {
        let merge = self.fresh_id();
        self.fork(condition, merge, merge);
        then(self);
        self.jump(merge, merge);
    }

    /// The value of whichever arm runs.
    pub fn if_else(
        &mut self,
        condition: Id,
        then: impl FnOnce(&mut Self) -> Id,
        otherwise: impl FnOnce(&mut Self) -> Id,
    ) -> Id {
        let mut open = self.push_if(condition);
        let then = then(self);
        self.push_else(&mut open);
        let otherwise = otherwise(self);
        let arms = self.pop_if(open);
        let result = self.fresh_id();
        self.phi_as(result, arms, then, otherwise);
        result
    }

    /// Leaves by `terminator` when the condition holds.
    pub fn exit_if(&mut self, condition: Id, terminator: Instruction) {
        let merge = self.fresh_id();
        self.fork(condition, merge, merge);
        self.push(terminator);
        self.start_block(merge);
    }
}
