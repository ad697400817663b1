//! Where pointers, images and samplers come from.
//!
//! There are two questions. [`Provenance::path`] asks how a pointer was made, step by step, and stops
//! where there is no single answer. [`Provenance::sources_of`] and [`Provenance::derived_from`] ask
//! which values may refer to the same object, through calls, phis and local copies too.

use rustc_hash::{FxHashMap, FxHashSet};

use super::relation::Relation;
use crate::ir::parts::{TypeInfo, Types};
use crate::ir::{Function, Shader};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction};

/// Longer than any source spells out. The path through an unrolled list walk starts afresh.
const MOST_STEPS: usize = 64;

/// How a pointer was made from an earlier value.
#[derive(Debug, PartialEq)]
pub struct Path {
    /// A variable; or else a parameter, phi or other value whose own origin is not one place.
    pub root: Id,
    /// A buffer reference that was loaded on the way adds none: it continues the path of its place.
    pub steps: Vec<Step>,
}

/// One index of an access chain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// The type that is indexed; none where the pointer itself is moved, as by `p + 1`.
    pub container: Id,
    pub index: Id,
}

/// The making of one pointer from the one before it.
struct Derivation {
    from: Id,
    steps: Vec<Step>,
}

pub struct Provenance {
    derivations: FxHashMap<Id, Derivation>,
    /// From each value to those that may refer to the same object, or a part of it, because of it.
    flows: Relation,
}

impl Provenance {
    /// For all the shader's code.
    pub fn new(shader: &Shader) -> Self {
        Self::within(shader, &shader.functions.iter().collect::<Vec<_>>())
    }

    /// For some functions and their calls to each other.
    pub fn within(shader: &Shader, functions: &[&Function]) -> Self {
        let by_id: FxHashMap<Id, &Function> = functions.iter().map(|&one| (one.id(), one)).collect();
        let mut provenance = Self { derivations: FxHashMap::default(), flows: Relation::default() };
        for function in functions {
            for instruction in function.instructions() {
                if let Some(derivation) = derivation_of(shader, instruction) {
                    provenance.derivations.insert(instruction.result, derivation);
                }
                provenance.note_flows(shader.types(), instruction, function.id(), &by_id);
            }
        }
        provenance
    }

    pub fn path(&self, pointer: Id) -> Path {
        let mut root = pointer;
        let mut newest_first: Vec<&Derivation> = Vec::new();
        while let Some(derivation) = self.derivations.get(&root).filter(|_| newest_first.len() < MOST_STEPS) {
            newest_first.push(derivation);
            root = derivation.from;
        }
        let steps = newest_first.iter().rev().flat_map(|derivation| &derivation.steps);
        Path { root, steps: steps.copied().take(MOST_STEPS).collect() }
    }

    /// `values`, and all that they may have come from. The variables behind them are among those.
    pub fn sources_of(&self, values: impl IntoIterator<Item = Id>) -> FxHashSet<Id> {
        self.flows.upstream(values)
    }

    /// `origins`, and every pointer or handle that may have come from one of them.
    pub fn derived_from(&self, origins: impl IntoIterator<Item = Id>) -> FxHashSet<Id> {
        self.flows.downstream(origins)
    }

    fn note_flows(
        &mut self,
        types: Types,
        one: &Instruction,
        within: Id,
        functions: &FxHashMap<Id, &Function>,
    ) {
        let mut flow = |from: Id, to: Id| {
            if refers_to_something(types, from) {
                self.flows.add(from, to);
            }
        };
        match one.view() {
            View::AccessChain(chain) => flow(chain.base, one.result),
            View::CopyValue(copy) => flow(copy.source, one.result),
            View::ImageOf(image) => flow(image.sampled_image, one.result),
            View::SampledImage(view::SampledImage { image: a, sampler: b })
            | View::Select(view::Select { then: a, otherwise: b, .. }) => {
                flow(a, one.result);
                flow(b, one.result);
            }
            View::Phi(phi) => phi.incoming.iter().for_each(|incoming| flow(incoming.value, one.result)),
            // A variable stands for the handle that it holds. A buffer reference is data: it points
            // at other memory than its own.
            View::Load(load) if !types.is_data(one.ty) => flow(load.pointer, one.result),
            View::Store(store) if !types.is_data(types.of(store.value)) => flow(store.value, store.pointer),
            // A function stands for what it returns.
            View::ReturnValue(returned) => flow(returned.value, within),
            View::Call(call) => {
                flow(call.function, one.result);
                let parameters =
                    functions.get(&call.function).into_iter().flat_map(|callee| callee.parameters());
                for (&argument, parameter) in call.arguments.iter().zip(parameters) {
                    flow(argument, parameter.result);
                }
            }
            _ => {}
        }
    }
}

/// Whether a value is a pointer or a handle.
fn refers_to_something(types: Types, value: Id) -> bool {
    let ty = types.of(value);
    match types.info(ty) {
        TypeInfo::Pointer { .. } => true,
        TypeInfo::Void => false,
        _ => !types.is_data(ty),
    }
}

fn derivation_of(shader: &Shader, instruction: &Instruction) -> Option<Derivation> {
    let gives_pointer = || shader.types().class_of(instruction.result).is_some();
    match instruction.view() {
        View::AccessChain(chain) => Some(Derivation { from: chain.base, steps: steps_of(shader, chain) }),
        View::CopyValue(view::CopyValue { source: from }) | View::Load(view::Load { pointer: from, .. }) => {
            gives_pointer().then(|| Derivation { from, steps: Vec::new() })
        }
        _ => None,
    }
}

fn steps_of(shader: &Shader, chain: view::AccessChain) -> Vec<Step> {
    let mut steps = Vec::from_iter(chain.element.map(|index| Step { container: Id::NONE, index }));
    let mut container = shader.types().pointee_of(chain.base);
    for &index in chain.indices {
        steps.push(Step { container, index });
        // Only a struct's index matters to the type, and that one is a constant.
        let member = shader.constants().bits(index).unwrap_or(0);
        container = shader.types().child(container, member as usize);
    }
    steps
}
