//! Mends the uses of values after new edges have led around their definitions.
//!
//! Whoever takes such an edge must never depend on the value: it gets a placeholder.

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{Dominators, Flow, reach};
use super::parts::TypeInfo;
use super::{Block, Shader};
use crate::format::Scalar;
use crate::spirv::view::{self, Incoming, Operation};
use crate::spirv::{Capability, Id, Instruction, Op, StorageClass};

impl Shader {
    /// Makes every definition in a function dominate its uses again, through phis or copies.
    pub(crate) fn restore_dominance(&mut self, function: usize) {
        let flow = Flow::new(self, &self.functions[function]);
        let mut blocks = std::mem::take(&mut self.functions[function].blocks);
        let narrowings = widen_stored_values(self, &mut blocks);
        let mut restorer = Restorer::new(self, flow, &blocks);
        restorer.references.extend(narrowings.into_iter().map(|one| (one.result, one)));
        for (index, block) in blocks.iter_mut().enumerate() {
            for instruction in std::mem::take(&mut block.body) {
                restorer.push_mended(instruction, index, &mut block.body);
            }
        }
        while let Some((value, join)) = restorer.unfilled.pop() {
            let phi = restorer.fill_phi(value, join, &blocks);
            blocks[join].body.insert(0, phi);
        }
        self.functions[function].blocks = blocks;
    }

    /// False of a narrow type that may only be loaded, stored and converted.
    pub(crate) fn can_compute_with(&self, scalar: Scalar) -> bool {
        match scalar {
            Scalar::I8 | Scalar::U8 => self.preamble.has_capability(Capability::Int8),
            Scalar::I16 | Scalar::U16 => self.preamble.has_capability(Capability::Int16),
            Scalar::F16 => self.preamble.has_capability(Capability::Float16),
            _ => true,
        }
    }

    /// A value for a result that nobody looks at. Branching on an undefined value would be undefined
    /// behaviour, so scalars and vectors get zero.
    pub(crate) fn placeholder(&mut self, ty: Id) -> Id {
        let is_plain = self.types().shape(ty).is_some_and(|(scalar, _)| scalar.size() >= 4);
        self.declare().value(ty, if is_plain { Op::ConstantNull } else { Op::Undef })
    }
}

struct Restorer<'a> {
    shader: &'a mut Shader,
    flow: Flow,
    dominators: Dominators,
    frontiers: Vec<Vec<usize>>,
    /// The block that defines each value.
    homes: FxHashMap<Id, usize>,
    /// How to make again each value that cannot pass through a phi, such as a handle or a logical pointer.
    references: FxHashMap<Id, Instruction>,
    /// By a value's home: where ways through it meet ways around it.
    joins: FxHashMap<usize, FxHashSet<usize>>,
    /// The phi that stands for a value in a block, and those of them that are yet to be made.
    phis: FxHashMap<(Id, usize), Id>,
    unfilled: Vec<(Id, usize)>,
}

impl<'a> Restorer<'a> {
    fn new(shader: &'a mut Shader, flow: Flow, blocks: &[Block]) -> Self {
        let (mut homes, mut references) = (FxHashMap::default(), FxHashMap::default());
        for (index, block) in blocks.iter().enumerate() {
            for instruction in &block.body {
                homes.extend(result_of(shader, instruction).map(|result| (result, index)));
                if makes_reference(shader, instruction) {
                    references.insert(instruction.result, instruction.clone());
                }
            }
        }
        let dominators = Dominators::new(&flow);
        let frontiers = dominators.frontiers(&flow.successors);
        let (joins, phis, unfilled) = Default::default();
        Self { shader, flow, dominators, frontiers, homes, references, joins, phis, unfilled }
    }

    /// Pushes an instruction of `block`, after copies of the references that it can no longer see.
    fn push_mended(&mut self, mut instruction: Instruction, block: usize, body: &mut Vec<Instruction>) {
        if let Some(phi) = view::Phi::of(&instruction) {
            let mend = |&Incoming { value, parent }: &Incoming| match self.flow.index_of(parent) {
                Some(from) if !self.is_visible(value, from) => {
                    Incoming { value: self.stand_in(value, from), parent }
                }
                _ => Incoming { value, parent },
            };
            let incoming: Vec<Incoming> = phi.incoming.iter().map(mend).collect();
            instruction.set(view::Phi { incoming: &incoming });
            return body.push(instruction);
        }
        // Nothing may stand between a merge instruction and its branch, but no branch uses a reference.
        instruction.map_possible_ids(|value| match self.references.get(&value) {
            _ if self.is_visible(value, block) => value,
            Some(definition) => {
                let copy = self.shader.copy(definition);
                let result = copy.result;
                self.shader.annotations.copy_non_uniform(value, result);
                self.push_mended(copy, block, body);
                result
            }
            None => self.stand_in(value, block),
        });
        body.push(instruction);
    }

    fn is_visible(&self, value: Id, block: usize) -> bool {
        self.homes.get(&value).is_none_or(|&home| self.dominators.dominates(home, block))
    }

    /// What stands for a value at the end of a block.
    fn stand_in(&mut self, value: Id, block: usize) -> Id {
        let home = self.homes[&value];
        let frontiers = &self.frontiers;
        let joins =
            self.joins.entry(home).or_insert_with(|| reach(frontiers, frontiers[home].clone(), |_| true));
        let ancestors = std::iter::successors(Some(block), |&block| self.dominators.immediate(block));
        // Above its home, a value could only be left over from an earlier iteration of a loop.
        let mut below_home =
            ancestors.take_while(|&block| block == home || !self.dominators.dominates(block, home));
        match below_home.find(|block| *block == home || joins.contains(block)) {
            Some(found) if found == home => value,
            Some(join) => *self.phis.entry((value, join)).or_insert_with(|| {
                self.unfilled.push((value, join));
                self.shader.ids.fresh()
            }),
            None => self.shader.placeholder(self.shader.types().of(value)),
        }
    }

    fn fill_phi(&mut self, value: Id, join: usize, blocks: &[Block]) -> Instruction {
        let mut parents = self.flow.predecessors[join].clone();
        parents.dedup();
        let from =
            |parent: usize| Incoming { value: self.stand_in(value, parent), parent: blocks[parent].label };
        let incoming: Vec<Incoming> = parents.into_iter().map(from).collect();
        let (ty, result) = (self.shader.types().of(value), self.phis[&(value, join)]);
        let phi = Instruction::value(ty, result, view::Phi { incoming: &incoming });
        self.shader.ids.note(&phi, &self.shader.globals);
        self.shader.annotations.copy_non_uniform(value, result);
        phi
    }
}

/// A narrow type that is declared for storage alone cannot pass through a phi. So each such value gets
/// a 32-bit copy, and this gives the instructions that would make the values again from those.
fn widen_stored_values(shader: &mut Shader, blocks: &mut [Block]) -> Vec<Instruction> {
    let mut narrowings = Vec::new();
    for block in blocks {
        for one in std::mem::take(&mut block.body) {
            let (ty, result, shape) =
                (one.ty, one.result, shader.types().shape(one.ty).filter(|_| !one.opens_block()));
            block.body.push(one);
            let Some((scalar, count)) = shape.filter(|&(scalar, _)| !shader.can_compute_with(scalar)) else {
                continue;
            };
            let (wide_scalar, conversion) = widening(scalar);
            let wide_type = shader.declare().vector_type(wide_scalar, count);
            let wide = Instruction::value(wide_type, shader.ids.fresh(), Operation(conversion, &[result]));
            shader.ids.note(&wide, &shader.globals);
            narrowings.push(Instruction::value(ty, result, Operation(conversion, &[wide.result])));
            block.body.push(wide);
        }
    }
    narrowings
}

/// The 32-bit type that holds every value of a narrow one, and the conversion both ways.
pub fn widening(scalar: Scalar) -> (Scalar, Op) {
    match scalar {
        _ if scalar.is_float() => (Scalar::F32, Op::FConvert),
        _ if scalar.is_signed() => (Scalar::I32, Op::SConvert),
        _ => (Scalar::U32, Op::UConvert),
    }
}

/// That of an instruction which the grammar lacks counts if its type is known.
fn result_of(shader: &Shader, instruction: &Instruction) -> Option<Id> {
    match instruction.presumed_type_and_result() {
        Some([ty, result]) => (ty.is_some() && shader.types().of(result) == ty).then_some(result),
        None => instruction.result.is_some().then_some(instruction.result),
    }
}

/// Whether a type is that of a handle or a logical pointer.
pub fn is_reference(shader: &Shader, ty: Id) -> bool {
    match shader.types().info(ty) {
        TypeInfo::Pointer { .. } => !shader.types().is_data(ty),
        TypeInfo::Image(_) | TypeInfo::Sampler | TypeInfo::SampledImage { .. } => true,
        _ => shader.globals.get(ty).is_some_and(|ty| ty.op() == Op::TypeUntypedPointerKHR),
    }
}

/// Whether it makes a handle or a logical pointer, and would make the same one again.
fn makes_reference(shader: &Shader, one: &Instruction) -> bool {
    let types = shader.types();
    if let Some(load) = view::Load::of(one) {
        return types.class_of(load.pointer) == Some(StorageClass::UniformConstant);
    }
    // In legal Vulkan code only variable pointers come from these, and they may pass through a phi.
    is_reference(shader, one.ty) && !one.opens_block() && !matches!(one.op(), Op::Select | Op::FunctionCall)
}
