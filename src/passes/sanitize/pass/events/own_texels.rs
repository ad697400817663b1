//! Proves that a coordinate is the invocation's own id. An image that is touched only there has no race, and most
//! images are, so they need no events.

use rustc_hash::FxHashMap;

use crate::passes::sanitize::pass::code::Code;
use crate::spirv::view::{self, View};
use crate::spirv::{BuiltIn, Decoration, Id, Instruction, Op, StorageClass};

const MOST_STEPS: u32 = 16;

pub struct OwnTexels<'a> {
    code: &'a Code<'a>,
    definitions: FxHashMap<Id, &'a Instruction>,
    /// By variable: what it is given, or none if that is more than one whole value.
    given: FxHashMap<Id, Option<Id>>,
}

impl<'a> OwnTexels<'a> {
    pub fn new(code: &'a Code<'a>) -> Self {
        let mut given: FxHashMap<Id, Option<Id>> = FxHashMap::default();
        for one in
            code.instructions().filter(|one| !matches!(one.view(), View::Load(_) | View::AccessChain(_)))
        {
            for pointer in one.ids().filter(|&id| code.shader.types().class_of(id).is_some()) {
                let root = code.provenance.path(pointer).root;
                let value = view::Store::of(one).filter(|_| root == pointer).map(|store| store.value);
                given.entry(root).and_modify(|only| *only = None).or_insert(value);
            }
        }
        Self { code, definitions: code.instructions().map(|one| (one.result, one)).collect(), given }
    }

    /// Whether no two invocations have the same value of it.
    pub fn is_own(&self, coordinate: Id) -> bool {
        let Some((pipeline, axes)) =
            self.code.settings.pipeline.as_ref().zip(self.axes(coordinate, MOST_STEPS))
        else {
            return false;
        };
        axes.iter().copied().eq(0..axes.len() as u32)
            && pipeline.grid.iter().skip(axes.len()).all(|&length| length == 1)
    }

    /// The axis of the id that each component is.
    fn axes(&self, value: Id, steps_left: u32) -> Option<Vec<u32>> {
        let (definition, steps_left) = (*self.definitions.get(&value)?, steps_left.checked_sub(1)?);
        let of = |value: Id| self.axes(value, steps_left);
        let pick = |axes: Vec<u32>, components: &[u32]| {
            components.iter().map(|&one| axes.get(one as usize).copied()).collect()
        };
        match definition.view() {
            View::Load(load) => {
                let (shader, path) = (self.code.shader, self.code.provenance.path(load.pointer));
                let whole = match shader
                    .annotations
                    .get(path.root, Decoration::BuiltIn)
                    .and_then(BuiltIn::from_u32)
                {
                    Some(BuiltIn::GlobalInvocationId) => vec![0, 1, 2],
                    Some(BuiltIn::FragCoord) => vec![0, 1, u32::MAX, u32::MAX],
                    _ if shader.types().class_of(path.root) != Some(StorageClass::Function) => return None,
                    _ => {
                        self.definitions.get(&path.root).filter(|one| one.op() == Op::Variable)?;
                        of((*self.given.get(&path.root)?)?)?
                    }
                };
                match path.steps[..] {
                    [] => Some(whole),
                    [step] => pick(whole, &[shader.constants().bits(step.index)? as u32]),
                    _ => None,
                }
            }
            View::Shuffle(shuffle) => pick(of(shuffle.first)?, shuffle.components),
            View::Extract(extract) => pick(of(extract.composite)?, extract.indices),
            View::Construct(whole) => {
                Some(whole.parts.iter().map(|&part| of(part)).collect::<Option<Vec<_>>>()?.concat())
            }
            _ if matches!(
                definition.op(),
                Op::Bitcast | Op::CopyObject | Op::ConvertFToS | Op::ConvertFToU
            ) =>
            {
                of(definition.ids().next()?)
            }
            _ => None,
        }
    }
}
