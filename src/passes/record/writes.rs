//! Lists each write to memory that others may read, with its place as the device works it out. The host can then
//! find a value's writer among invocations whose paths it does not have.

use rustc_hash::FxHashMap;

use super::Builder;
use super::memory::is_physical;
use super::program::{
    Contents, FIELD_COUNT, Field, ListedWrite, Shape, SiteId, Space, TypeId, UNKNOWN_VARIABLE, VariableId,
};
use super::segments;
use super::types::Layout;
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{Shader, variables};
use crate::spirv::view::{self, View};
use crate::spirv::{Decoration, Id, Instruction, Op, StorageClass};

const MOST_SCALARS_LISTED: u32 = 16;
/// The fields that say where a write goes.
const PLACE_FIELDS: usize = Field::Z as usize + 1;

#[derive(Clone, Copy)]
pub enum Word {
    Known(u32),
    Value(Id),
}

impl IntoId for Word {
    fn into_id(self, e: &mut Emitter) -> Id {
        match self {
            Self::Known(word) => word.into_id(e),
            Self::Value(id) => id,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Address {
    /// By [`Field`].
    pub words: [Word; PLACE_FIELDS],
    pub ty: TypeId,
    lacks_descriptor: bool,
}

#[derive(Default)]
pub struct Addresses {
    by_id: FxHashMap<Id, Address>,
    /// For a parameter: the private variables in which its caller leaves its address.
    passed: FxHashMap<Id, [Id; PLACE_FIELDS]>,
}

pub struct Written {
    pub new: Id,
    /// Its old value, its operand and any comparator.
    pub of_atomic: Vec<Id>,
}

impl Address {
    pub fn of_variable(variable: VariableId, ty: TypeId) -> Self {
        let mut words = [Word::Known(0); PLACE_FIELDS];
        words[Field::Variable as usize] = Word::Known(variable);
        Self { words, ty, lacks_descriptor: false }
    }

    /// With the coordinates of a texel.
    pub fn at(mut self, coordinates: &[Id], ty: TypeId) -> Self {
        self.words[Field::X as usize..]
            .iter_mut()
            .zip(coordinates)
            .for_each(|(word, &id)| *word = Word::Value(id));
        Self { ty, ..self }
    }
}

/// Whether it is a pointer into memory that others may read, or a handle.
fn has_an_address(shader: &Shader, id: Id) -> bool {
    use StorageClass::*;
    match shader.types().class_of(id) {
        Some(class) => matches!(class, Workgroup | StorageBuffer | Uniform | UniformConstant | Image),
        None => {
            matches!(shader.types().info(shader.types().of(id)), crate::ir::parts::TypeInfo::Image(image) if image.storage)
        }
    }
}

/// An integer of any kind as a `u32`.
pub fn as_word(e: &mut Emitter, integer: Id) -> Id {
    match e.types().shape_of(integer) {
        Some((Scalar::U32, _)) => integer,
        Some((Scalar::I32, _)) => e.unary(Op::Bitcast, Scalar::U32, 1, integer),
        _ => e.unary(Op::UConvert, Scalar::U32, 1, integer),
    }
}

impl Builder<'_> {
    pub(super) fn lists_writes(&self) -> bool {
        self.recorder.lists_writes
    }

    /// Says whether it has.
    pub(super) fn list_write(
        &mut self,
        e: &mut Emitter,
        site: SiteId,
        pointer: Id,
        written: Written,
    ) -> bool {
        if self.lists_writes() {
            let address = self.address(e, pointer);
            self.list_write_at(e, site, address, written);
        }
        self.lists_writes()
    }

    pub(super) fn list_write_at(
        &mut self,
        e: &mut Emitter,
        site: SiteId,
        address: Address,
        written: Written,
    ) {
        let counters = [self.state.barriers, self.state.subgroup_barriers, self.state.subgroup];
        let clock =
            counters.map(|counter| counter.map_or(Word::Known(0), |variable| Word::Value(e.load(variable))));
        let (mut fields, mut words) = ([None; FIELD_COUNT], Vec::new());
        for (field, word) in fields.iter_mut().zip(address.words.into_iter().chain(clock)) {
            match word {
                Word::Known(known) => *field = Some(known),
                Word::Value(id) => words.push(id),
            }
        }
        let has_values = self.program.ty(address.ty).scalars <= MOST_SCALARS_LISTED;
        for id in [written.new].into_iter().chain(written.of_atomic).filter(|_| has_values) {
            let ty = self.ty(e.shader, e.types().of(id), Layout::Plain);
            for (part, _, scalar, count) in self.split(e, id, ty) {
                words.extend(segments::words(e, part, scalar, count));
            }
        }
        // No other workgroup reads shared memory.
        let is_shared = fields[Field::Variable as usize]
            .and_then(|variable| self.program.variables.get(variable as usize))
            .is_some_and(|variable| matches!(variable.space, Space::Shared { .. }));
        self.append(
            e,
            Contents::Write(ListedWrite { site, ty: address.ty, fields, has_values }),
            &words,
            is_shared,
        );
    }

    pub(super) fn address(&mut self, e: &mut Emitter, pointer: Id) -> Address {
        if is_physical(e.shader, pointer) {
            let ty = self
                .addresses
                .by_id
                .get(&pointer)
                .map(|own| own.ty)
                .unwrap_or_else(|| self.pointee(e.shader, pointer));
            let (variable, pair) = (
                self.add_stand_in(String::new(), ty, Space::Addressed),
                e.unary(Op::Bitcast, Scalar::U32, 2, pointer),
            );
            return Address::of_variable(variable, ty).at(&[0, 1].map(|half| e.extract(pair, half)), ty);
        }
        if let Some(&address) = self.addresses.by_id.get(&pointer) {
            return address;
        }
        let ty = self.pointee(e.shader, pointer);
        if let Some(variables) = self.addresses.passed.get(&pointer) {
            let words = variables.map(|variable| Word::Value(e.load(variable)));
            return Address { words, ty, lacks_descriptor: false };
        }
        if e.shader.globals.get(pointer).and_then(view::Variable::of).is_none() {
            return Address::of_variable(UNKNOWN_VARIABLE, ty);
        }
        let variable = self.variable_of(e.shader, pointer);
        Address {
            lacks_descriptor: self.program.variable(variable).is_descriptor_array,
            ..Address::of_variable(variable, ty)
        }
    }

    /// For an instruction that gives a pointer or a handle.
    pub(super) fn note_address(&mut self, e: &mut Emitter, instruction: &Instruction) {
        let is_wanted =
            has_an_address(e.shader, instruction.result) || is_physical(e.shader, instruction.result);
        if !self.lists_writes() || !is_wanted {
            return;
        }
        let address = match instruction.view() {
            View::AccessChain(chain) => self.chained_address(e, chain),
            _ if is_physical(e.shader, instruction.result) => return,
            View::CopyValue(view::CopyValue { source }) => self.address(e, source),
            View::Load(load) if has_an_address(e.shader, load.pointer) => self.address(e, load.pointer),
            View::Select(select) => {
                let [then, otherwise] = [select.then, select.otherwise].map(|id| self.address(e, id));
                let choose = |field: usize| {
                    Word::Value(e.select(select.condition, then.words[field], otherwise.words[field]))
                };
                Address { words: std::array::from_fn(choose), ..then }
            }
            _ => return,
        };
        self.set_address(instruction.result, address);
    }

    pub(super) fn set_address(&mut self, pointer: Id, address: Address) {
        self.addresses.by_id.insert(pointer, address);
    }

    /// Of a buffer reference, only the type is of use.
    fn chained_address(&mut self, e: &mut Emitter, chain: view::AccessChain) -> Address {
        let mut address = self.address(e, chain.base);
        if let Some(index) = chain.element {
            let stride =
                e.shader.annotations.get(e.types().of(chain.base), Decoration::ArrayStride).unwrap_or(0);
            self.advance(e, &mut address.words[Field::X as usize], index, stride);
        }
        for &index in chain.indices {
            let known = e.shader.constants().bits(index).unwrap_or(0);
            let Some((ty, offset, _)) = self.program.part(address.ty, known) else { break };
            match self.program.ty(address.ty).shape {
                _ if std::mem::take(&mut address.lacks_descriptor) => {
                    self.advance(e, &mut address.words[Field::Descriptor as usize], index, 1)
                }
                Shape::Array { stride, .. } => {
                    self.advance(e, &mut address.words[Field::X as usize], index, stride)
                }
                _ => add(e, &mut address.words[Field::X as usize], Word::Known(offset as u32)),
            }
            address.ty = ty;
        }
        address
    }

    fn advance(&self, e: &mut Emitter, word: &mut Word, index: Id, stride: u32) {
        let more = match self.constants.scalar(index) {
            Some(known) => Word::Known((known as u32).wrapping_mul(stride)),
            None => {
                let index = as_word(e, index);
                Word::Value(e.binary(Op::IMul, index, stride))
            }
        };
        add(e, word, more);
    }

    pub(super) fn declare_passed_address(&mut self, shader: &mut Shader, parameter: Id) {
        if self.lists_writes() && has_an_address(shader, parameter) {
            let zero = shader.declare().const_u32(0);
            let variables =
                [(); PLACE_FIELDS].map(|()| variables::add_private(shader, "record_address", zero));
            self.addresses.passed.insert(parameter, variables);
        }
    }

    pub(super) fn pass_address(&mut self, e: &mut Emitter, argument: Id, parameter: Id) {
        let Some(&variables) = self.addresses.passed.get(&parameter) else { return };
        for (variable, word) in variables.into_iter().zip(self.address(e, argument).words) {
            let word = word.into_id(e);
            e.store(variable, word);
        }
    }
}

fn add(e: &mut Emitter, word: &mut Word, more: Word) {
    *word = match (*word, more) {
        (Word::Known(own), Word::Known(more)) => Word::Known(own.wrapping_add(more)),
        (own, more) => Word::Value(e.binary(Op::IAdd, own, more)),
    };
}
