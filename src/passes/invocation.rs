//! Gives generated code the invocation's id, whatever the stage.
//!
//! Each entry point stores its own kind of id in one private variable, so a helper that two stages
//! share never touches a built-in that one of them lacks.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::Result;
use crate::format::{Scalar, Tag};
use crate::ir::emit::Emitter;
use crate::ir::entry::EntryPoint;
use crate::ir::{Shader, Stage};
use crate::spirv::{BuiltIn, Id, Op, StorageClass};

/// The invocations or pixels that print. An axis with no range matches all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter(pub(crate) [Option<Range<u32>>; 3]);

impl Filter {
    /// A half-open range, or none, for each of x, y and z.
    pub fn new(axes: [Option<Range<u32>>; 3]) -> Self {
        Self(axes)
    }

    pub(crate) fn is_set(&self) -> bool {
        self.0.iter().any(Option::is_some)
    }
}

/// The private variable that holds the id as three `u32`.
#[derive(Clone, Copy)]
pub struct Invocation(Id);

impl Invocation {
    pub fn declare(shader: &mut Shader) -> Result<Self> {
        let (ty, zero) = (shader.vector_type(Scalar::U32, 3), shader.splat(Scalar::U32, 0, 3));
        let variable = shader.shared_variable("printf_invocation", StorageClass::Private, ty, Some(zero));
        let entries = shader.entry_points();
        for entry in &entries {
            // One function may serve as several entry points, and then all must have what it loads.
            let mut twins = entries.iter().filter(|other| other.function == entry.function);
            let is_first = twins.clone().next().is_some_and(|first| first.index == entry.index);
            let Some(index) = shader.function_index(entry.function) else { continue };
            if is_first && twins.clone().all(|twin| twin.stage == entry.stage) {
                shader.prepend_to_blocks(index, &FxHashSet::from_iter([0]), |e| {
                    let (id, sources) = load_id(e, entry);
                    e.store(variable, id);
                    twins
                        .by_ref()
                        .for_each(|twin| sources.iter().for_each(|&source| e.expose_to(twin, source)));
                    Ok(())
                })?;
            }
        }
        Ok(Self(variable))
    }

    /// Narrows `condition` to the invocations that the filter lets through.
    pub fn and_matches(self, e: &mut Emitter, mut condition: Id, filter: &Filter) -> Id {
        for (axis, range) in filter.0.iter().enumerate() {
            let Some(range) = range else { continue };
            let id = e.load(self.0);
            let coordinate = e.extract(id, axis as u32);
            let from_start = e.binary(Op::ISub, coordinate, range.start);
            let is_inside = e.compare(Op::ULessThan, from_start, range.end.saturating_sub(range.start));
            condition = e.binary(Op::LogicalAnd, condition, is_inside);
        }
        condition
    }

    pub fn tag_words(self, e: &mut Emitter, tag: Tag) -> Vec<Id> {
        let id = e.load(self.0);
        let [x, y, z] = [0, 1, 2].map(|axis| e.extract(id, axis));
        match tag {
            Tag::None => Vec::new(),
            Tag::Xyz => vec![x, y, z],
            Tag::Linear { width, height } => {
                vec![[(height, y), (width, x)].into_iter().fold(z, |outer, (size, inner)| {
                    let scaled = e.binary(Op::IMul, outer, size);
                    e.binary(Op::IAdd, scaled, inner)
                })]
            }
        }
    }
}

/// The id, and the built-in variables that it came from.
fn load_id(e: &mut Emitter, entry: &EntryPoint) -> (Id, Vec<Id>) {
    let builtins: &[(BuiltIn, Scalar, u32)] = match entry.stage {
        Some(Stage::Compute | Stage::Task | Stage::Mesh) => &[(BuiltIn::GlobalInvocationId, Scalar::U32, 3)],
        Some(Stage::Fragment) => &[(BuiltIn::FragCoord, Scalar::F32, 4)],
        Some(Stage::Vertex) => {
            &[(BuiltIn::VertexIndex, Scalar::I32, 1), (BuiltIn::InstanceIndex, Scalar::I32, 1)]
        }
        Some(Stage::TessellationControl | Stage::Geometry) => {
            &[(BuiltIn::InvocationId, Scalar::I32, 1), (BuiltIn::PrimitiveId, Scalar::I32, 1)]
        }
        Some(Stage::TessellationEvaluation) => &[(BuiltIn::PrimitiveId, Scalar::I32, 1)],
        Some(_) => &[(BuiltIn::LaunchIdKHR, Scalar::U32, 3)],
        None => &[],
    };
    let (mut coordinates, mut sources) = (Vec::new(), Vec::new());
    for &(builtin, scalar, count) in builtins {
        let ty = e.vector_type(scalar, count);
        let variable = e.builtin_variable(entry, builtin, StorageClass::Input, ty);
        sources.push(variable);
        let value = e.load(variable);
        let Some((scalar, count)) = e.shape(e.type_of(value)) else { continue };
        for axis in 0..count.min(if scalar.is_float() { 2 } else { 3 }) {
            let coordinate = if count == 1 { value } else { e.extract(value, axis) };
            let conversion = match scalar {
                Scalar::U32 => Op::CopyObject,
                Scalar::I32 => Op::Bitcast,
                _ if scalar.is_float() => Op::ConvertFToU,
                _ => Op::UConvert,
            };
            coordinates.push(e.typed(conversion, Scalar::U32, 1, &[coordinate.0]));
        }
    }
    coordinates.resize(3, e.const_u32(0));
    let ty = e.vector_type(Scalar::U32, 3);
    (e.construct(ty, &coordinates), sources)
}
