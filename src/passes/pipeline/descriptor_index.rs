//! Lets a shader tell, as it runs, which descriptor of a variable a pointer or an image has come from.
//!
//! Descriptors meet at junctions: parameters, what a function returns, selects, phis, and the variables that hold
//! them. Each junction keeps the index in a private variable. Shaders have no recursion, so one for each is enough.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Result;
use crate::format::Scalar;
use crate::ir::analysis::Provenance;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::parts::{TypeInfo, Types};
use crate::ir::{Function, Shader, variables};
use crate::spirv::view::{self, Incoming, View};
use crate::spirv::{Id, Instruction, Op, StorageClass};

/// Stands for a descriptor of another variable. Both of these keep their meaning when an index is added.
const OF_ANOTHER: u32 = 1 << 30;
/// For a pointer that was kept in a local struct or array. It is negative.
const UNKNOWN: u32 = 1 << 31;

/// For one variable. One that is no array has only descriptor 0.
pub struct DescriptorIndex {
    variable: Id,
    /// The variable's type, if it is an array of descriptors.
    pub array_type: Option<Id>,
    /// The pointers and handles that may have come from the variable.
    derived: FxHashSet<Id>,
    /// For those that are made from one other.
    sources: FxHashMap<Id, Source>,
    /// The private variable for each of those that is a junction. A function stands for what it returns.
    junctions: FxHashMap<Id, Id>,
}

#[derive(Clone, Copy)]
struct Source {
    from: Id,
    /// If it is taken from the array of descriptors on the way.
    index: Option<Id>,
}

impl DescriptorIndex {
    /// Adds the code that keeps the index of each junction.
    pub fn track(shader: &mut Shader, provenance: &Provenance, variable: Id) -> Result<Self> {
        let (types, derived) = (shader.types(), provenance.derived_from([variable]));
        let array_type =
            Some(types.pointee_of(variable)).filter(|&ty| matches!(types.info(ty), TypeInfo::Array { .. }));
        let code = shader.globals.declarations().iter().chain(shader.functions.instructions());
        let (joining, others): (Vec<&Instruction>, Vec<&Instruction>) =
            code.filter(|one| derived.contains(&one.result)).partition(|one| is_junction(types, one));
        let with_source = |one: &Instruction| Some((one.result, source_of(types, one, array_type)?));
        let sources = others.into_iter().filter_map(with_source).collect();

        let of_signatures = shader.functions.iter().flat_map(|one| parameters(one).chain([one.id()]));
        let mut all = Vec::from_iter(of_signatures.filter(|one| derived.contains(one)));
        all.extend(joining.into_iter().map(|one| one.result));
        let junctions = all.into_iter().map(|one| (one, add_index_variable(shader))).collect();

        let tracker = Self { variable, array_type, derived, sources, junctions };
        if tracker.has_junctions() {
            let parameters_of =
                shader.functions.iter().map(|one| (one.id(), parameters(one).collect())).collect();
            for index in shader.functions.indices_where(|_| true) {
                let function = shader.functions[index].id();
                shader.rewrite_function(index, |e, _, instruction| {
                    tracker.keep_across(e, instruction, function, &parameters_of);
                    Ok(())
                })?;
                tracker.keep_at_phis(shader, index)?;
            }
        }
        Ok(tracker)
    }

    /// Whether [`Self::track`] has changed the shader.
    pub fn has_junctions(&self) -> bool {
        !self.junctions.is_empty()
    }

    pub fn may_be_behind(&self, value: Id) -> bool {
        self.derived.contains(&value)
    }

    /// Whether `value` can only be of the variable, and that has one descriptor.
    pub fn is_certain(&self, value: Id) -> bool {
        self.origin(value).from == self.variable && self.array_type.is_none()
    }

    /// The index of the descriptor behind a pointer or a handle, for [`is_among`].
    pub fn of(&self, e: &mut Emitter, value: Id) -> Id {
        if !self.may_be_behind(value) {
            return OF_ANOTHER.into_id(e);
        }
        let origin = self.origin(value);
        let start = match self.junctions.get(&origin.from) {
            Some(&private) => e.load(private),
            None if origin.from == self.variable => 0.into_id(e),
            None => UNKNOWN.into_id(e),
        };
        let Some(index) = origin.index else { return start };
        let index = as_u32(e, index);
        e.binary(Op::IAdd, start, index)
    }

    /// The variable or the junction that a value was made from.
    fn origin(&self, value: Id) -> Source {
        let earlier = |later: &Source| {
            let source = self.sources.get(&later.from)?;
            Some(Source { from: source.from, index: source.index.or(later.index) })
        };
        let own = Source { from: value, index: None };
        // A malformed module may make a value from itself.
        std::iter::successors(Some(own), earlier).take(self.sources.len() + 1).last().unwrap_or(own)
    }

    /// Gives the index of `value` to `junction`, if that is one.
    fn hand_on(&self, e: &mut Emitter, value: Id, junction: Id) {
        if let Some(&private) = self.junctions.get(&junction) {
            let index = self.of(e, value);
            e.store(private, index);
        }
    }

    /// Pushes an instruction of `function`, and hands on the indices as it does the descriptors.
    fn keep_across(
        &self,
        e: &mut Emitter,
        instruction: Instruction,
        function: Id,
        parameters_of: &FxHashMap<Id, Vec<Id>>,
    ) {
        let result = instruction.result;
        let mut afterwards: Vec<(Id, Id)> = Vec::new();
        match instruction.view() {
            View::Call(call) => {
                let parameters = parameters_of.get(&call.function).into_iter().flatten();
                for (&argument, &parameter) in call.arguments.iter().zip(parameters) {
                    self.hand_on(e, argument, parameter);
                    // The function may store another descriptor there.
                    afterwards.extend(is_local(e.types(), argument).then_some((parameter, argument)));
                }
                afterwards.push((call.function, result));
            }
            View::ReturnValue(returned) => self.hand_on(e, returned.value, function),
            View::Load(load) => self.hand_on(e, load.pointer, result),
            View::Store(store) if is_local(e.types(), store.pointer) => {
                self.hand_on(e, store.value, store.pointer)
            }
            View::Select(select) if self.junctions.contains_key(&result) => {
                let (then, otherwise) = (self.of(e, select.then), self.of(e, select.otherwise));
                let chosen = e.select(select.condition, then, otherwise);
                e.store(self.junctions[&result], chosen);
            }
            _ => {}
        }
        e.push(instruction);
        afterwards.into_iter().for_each(|(value, junction)| self.hand_on(e, value, junction));
    }

    /// A predecessor may branch elsewhere, so it leaves the index in a second variable for the phi's block to take.
    fn keep_at_phis(&self, shader: &mut Shader, function: usize) -> Result<()> {
        let blocks = &shader.functions[function].blocks;
        let ends = Vec::from_iter(blocks.iter().map(|block| (block.label, block.ending())));
        let mut phis: Vec<(usize, Id, Vec<Incoming>)> = Vec::new();
        for (number, block) in blocks.iter().enumerate() {
            let as_junction = |one: &Instruction| {
                Some((number, *self.junctions.get(&one.result)?, view::Phi::of(one)?.incoming.to_vec()))
            };
            phis.extend(block.body.iter().filter_map(as_junction));
        }
        if phis.is_empty() {
            return Ok(());
        }
        let offers = Vec::from_iter(phis.iter().map(|_| add_index_variable(shader)));
        shader.rewrite_function(function, |e, position, instruction| {
            let all = || phis.iter().zip(offers.iter().copied());
            if position.is_first {
                for (&(_, own, _), offer) in all().filter(|((block, ..), _)| *block == position.block) {
                    let index = e.load(offer);
                    e.store(own, index);
                }
            }
            let (label, ending) = ends[position.block];
            if position.index == ending {
                for ((.., incoming), offer) in all() {
                    for from_here in incoming.iter().filter(|one| one.parent == label) {
                        let index = self.of(e, from_here.value);
                        e.store(offer, index);
                    }
                }
            }
            e.push(instruction);
            Ok(())
        })
    }
}

/// Whether a descriptor may be in one of the ranges. One that is unknown may be in any.
pub fn is_among(e: &mut Emitter, index: Id, ranges: &[Range<u32>]) -> Id {
    let is_unknown = e.compare(Op::UGreaterThanEqual, index, UNKNOWN);
    ranges.iter().fold(is_unknown, |so_far, range| {
        let within = e.binary(Op::ISub, index, range.start);
        let is_inside = e.compare(Op::ULessThan, within, range.end - range.start);
        e.binary(Op::LogicalOr, so_far, is_inside)
    })
}

pub fn as_u32(e: &mut Emitter, integer: Id) -> Id {
    match e.types().shape_of(integer) {
        Some((Scalar::U32, _)) => integer,
        Some((Scalar::I32, _)) => e.unary(Op::Bitcast, Scalar::U32, 1, integer),
        _ => e.unary(Op::UConvert, Scalar::U32, 1, integer),
    }
}

fn is_junction(types: Types, one: &Instruction) -> bool {
    match one.view() {
        View::Call(_) | View::Select(_) | View::Phi(_) => true,
        View::Load(load) => is_local(types, load.pointer),
        View::Variable(_) => {
            let held = types.info(types.pointee_of(one.result));
            is_local(types, one.result) && !matches!(held, TypeInfo::Array { .. } | TypeInfo::Struct(_))
        }
        _ => false,
    }
}

/// Whether a pointer is to an invocation's own memory.
fn is_local(types: Types, pointer: Id) -> bool {
    matches!(types.class_of(pointer), Some(StorageClass::Function | StorageClass::Private))
}

fn source_of(types: Types, one: &Instruction, array_type: Option<Id>) -> Option<Source> {
    let from = match one.view() {
        View::AccessChain(chain) => {
            let is_of_the_array = Some(types.pointee_of(chain.base)) == array_type;
            return Some(Source {
                from: chain.base,
                index: chain.indices.first().copied().filter(|_| is_of_the_array),
            });
        }
        View::Load(load) => load.pointer,
        View::CopyValue(copy) => copy.source,
        View::ImageOf(image) => image.sampled_image,
        View::SampledImage(combined) => combined.image,
        _ => return None,
    };
    Some(Source { from, index: None })
}

fn parameters(function: &Function) -> impl Iterator<Item = Id> {
    function.parameters().map(|parameter| parameter.result)
}

fn add_index_variable(shader: &mut Shader) -> Id {
    let zero = shader.declare().const_u32(0);
    variables::add_private(shader, "descriptor_index", zero)
}
