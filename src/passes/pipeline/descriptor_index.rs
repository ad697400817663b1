//! Lets a shader tell, as it runs, which descriptor of a variable a pointer or an image has come from.
//!
//! A function may be given any descriptor of any variable, so its callers leave the index in a private variable.
//! Shaders have no recursion, so one for each parameter is enough.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Result;
use crate::format::Scalar;
use crate::ir::analysis::Provenance;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::parts::TypeInfo;
use crate::ir::{Shader, variables};
use crate::spirv::view::View;
use crate::spirv::{Id, Instruction, Op};

/// Stands for a descriptor of another variable. Both of these keep their meaning when an index is added.
const OF_ANOTHER: u32 = 1 << 30;
/// For one that a phi or a select has chosen, or that a function has returned. It is negative.
const UNKNOWN: u32 = 1 << 31;

/// For one variable. One that is no array has only descriptor 0.
pub struct DescriptorIndex<'a> {
    variable: Id,
    provenance: &'a Provenance,
    /// The pointers and handles that may have come from the variable.
    derived: FxHashSet<Id>,
    /// What each of those handles was loaded or made from.
    handle_sources: FxHashMap<Id, Id>,
    /// The private variable for each of those that is a parameter.
    passed: FxHashMap<Id, Id>,
}

impl<'a> DescriptorIndex<'a> {
    /// Makes every call that may pass on a descriptor of `variable` pass its index too.
    pub fn track(shader: &mut Shader, provenance: &'a Provenance, variable: Id) -> Result<Self> {
        let derived = provenance.derived_from([variable]);
        let handles = shader
            .functions
            .instructions()
            .filter(|one| derived.contains(&one.result) && shader.types().class_of(one.result).is_none());
        let handle_sources = handles.filter_map(|one| Some((one.result, source_of_handle(one)?))).collect();
        let parameters_of: FxHashMap<Id, Vec<Id>> = (shader.functions.iter())
            .map(|one| (one.id(), Vec::from_iter(one.parameters().map(|parameter| parameter.result))))
            .filter(|(_, parameters)| parameters.iter().any(|parameter| derived.contains(parameter)))
            .collect();

        let mut passed = FxHashMap::default();
        for &parameter in parameters_of.values().flatten().filter(|one| derived.contains(one)) {
            let zero = shader.declare().const_u32(0);
            passed.insert(parameter, variables::add_private(shader, "passed_descriptor", zero));
        }
        let tracker = Self { variable, provenance, derived, handle_sources, passed };
        shader.rewrite_where(
            |one| matches!(one.view(), View::Call(call) if parameters_of.contains_key(&call.function)),
            |e, instruction| {
                let View::Call(call) = instruction.view() else { unreachable!("the test chose it") };
                for (&argument, parameter) in call.arguments.iter().zip(&parameters_of[&call.function]) {
                    if let Some(&private) = tracker.passed.get(parameter) {
                        let index = tracker.of(e, argument);
                        e.store(private, index);
                    }
                }
                e.push(instruction);
                Ok(())
            },
        )?;
        Ok(tracker)
    }

    /// Whether any function is given it.
    pub fn is_passed(&self) -> bool {
        !self.passed.is_empty()
    }

    pub fn may_be_behind(&self, value: Id) -> bool {
        self.derived.contains(&value)
    }

    /// Whether `value` can only be of the variable, and that has one descriptor.
    pub fn is_certain(&self, e: &Emitter, value: Id) -> bool {
        self.provenance.path(self.pointer_behind(value)).root == self.variable && self.array_type(e).is_none()
    }

    /// The index of the descriptor behind a pointer or a handle, for [`is_among`].
    pub fn of(&self, e: &mut Emitter, value: Id) -> Id {
        if !self.may_be_behind(value) {
            return OF_ANOTHER.into_id(e);
        }
        let path = self.provenance.path(self.pointer_behind(value));
        let start = match self.passed.get(&path.root) {
            Some(&private) => e.load(private),
            None if path.root == self.variable => 0.into_id(e),
            None => UNKNOWN.into_id(e),
        };
        let array = self.array_type(e);
        let Some(step) = path.steps.first().filter(|step| Some(step.container) == array) else {
            return start;
        };
        let index = as_u32(e, step.index);
        e.binary(Op::IAdd, start, index)
    }

    /// The variable's type, if it is an array of descriptors.
    pub fn array_type(&self, e: &Emitter) -> Option<Id> {
        let ty = e.types().pointee_of(self.variable);
        matches!(e.types().info(ty), TypeInfo::Array { .. }).then_some(ty)
    }

    fn pointer_behind(&self, value: Id) -> Id {
        let sources = std::iter::successors(Some(value), |handle| self.handle_sources.get(handle).copied());
        // A malformed module may make a handle from itself.
        sources.take(self.handle_sources.len() + 1).last().unwrap_or(value)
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

fn source_of_handle(one: &Instruction) -> Option<Id> {
    match one.view() {
        View::Load(load) => Some(load.pointer),
        View::CopyValue(copy) => Some(copy.source),
        View::ImageOf(image) => Some(image.sampled_image),
        View::SampledImage(combined) => Some(combined.image),
        _ => None,
    }
}
