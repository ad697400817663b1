//! Gives generated code the invocation's id, whatever the stage, and whether it is a helper.
//!
//! Each entry point stores its own kind of id in one private variable, so a helper that two stages
//! share never touches a built-in that one of them lacks.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Settings;
use super::channel::lower_command;
use crate::Result;
use crate::format::{Scalar, Tag};
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{EntryPoint, Shader, Stage, variables};
use crate::spirv::{BuiltIn, Capability, Id, Op, StorageClass};

/// The invocations or pixels that print. An axis with no range matches all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter(pub(crate) [Option<Range<u32>>; 3]);

impl Filter {
    /// A half-open range, or none, for each of x, y and z.
    pub fn new(axes: [Option<Range<u32>>; 3]) -> Self {
        Self(axes)
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn nobody() -> Self {
        Self([Some(0..0), None, None])
    }

    pub(crate) fn is_set(&self) -> bool {
        self.0.iter().any(Option::is_some)
    }
}

/// The private variables that name an invocation.
#[derive(Clone, Copy)]
pub struct Invocation {
    /// Three `u32`.
    id: Id,
    /// The stage's code, where stages share a log.
    stage: Option<Id>,
}

impl Invocation {
    /// Adds the variables, and code at the start of each entry point that fills them.
    pub fn declare(shader: &mut Shader, with_stage: bool) -> Result<Self> {
        let zeros = shader.declare().splat(Scalar::U32, 0, 3);
        let id = variables::add_private(shader, "printf_invocation", zeros);
        let stage = with_stage.then(|| {
            let zero = shader.declare().const_u32(0);
            variables::add_private(shader, "printf_stage", zero)
        });
        at_each_start(
            shader,
            |_| true,
            |e, entry, twins| {
                let own_id = load_id(e, entry, twins);
                e.store(id, own_id);
                if let Some((variable, stage)) = stage.zip(entry.stage) {
                    let code = e.declare().const_u32(stage.code());
                    e.store(variable, code);
                }
            },
        )?;
        Ok(Self { id, stage })
    }

    pub fn x(self, e: &mut Emitter) -> Id {
        let id = e.load(self.id);
        e.extract(id, 0)
    }

    /// Whether the filter of its stage lets it print.
    pub fn is_chosen(self, e: &mut Emitter, settings: &Settings) -> Id {
        let as_any_stage = self.matches(e, &settings.filter);
        let Some((stage, of_vertices)) = self.stage.zip(settings.vertex_filter.as_ref()) else {
            return as_any_stage;
        };
        let (as_a_vertex, code) = (self.matches(e, of_vertices), e.load(stage));
        let is_vertex = e.compare(Op::IEqual, code, Stage::Vertex.code());
        e.select(is_vertex, as_a_vertex, as_any_stage)
    }

    fn matches(self, e: &mut Emitter, filter: &Filter) -> Id {
        let mut condition = e.declare().const_bool(true);
        for (axis, range) in filter.0.iter().enumerate() {
            let Some(range) = range else { continue };
            let id = e.load(self.id);
            let coordinate = e.extract(id, axis as u32);
            let is_inside = is_within(e, coordinate, range.start, range.end.saturating_sub(range.start));
            condition = e.binary(Op::LogicalAnd, condition, is_inside);
        }
        condition
    }

    /// The hidden words that end a record.
    pub fn tag_words(self, e: &mut Emitter, settings: &Settings, tag: Tag) -> Vec<Id> {
        let id = e.load(self.id);
        let [x, y, z] = [0, 1, 2].map(|axis| e.extract(id, axis));
        match tag {
            Tag::None => Vec::new(),
            Tag::Xyz => vec![x, y, z],
            Tag::Staged { .. } => {
                let stage = e.load(self.stage.expect("a ring's records have a stage"));
                vec![lower_command::load(e, settings), stage, x, y, z]
            }
            Tag::Linear { width, height } => {
                let rows_before_layer = e.binary(Op::IMul, z, height);
                let row = e.binary(Op::IAdd, rows_before_layer, y);
                let row_start = e.binary(Op::IMul, row, width);
                vec![e.binary(Op::IAdd, row_start, x)]
            }
        }
    }
}

pub fn is_within(e: &mut Emitter, value: Id, start: impl IntoId, length: impl IntoId) -> Id {
    // A value below the start wraps around, so one comparison tests both ends.
    let from_start = e.binary(Op::ISub, value, start);
    e.compare(Op::ULessThan, from_start, length)
}

/// Adds a private variable that says whether this is a fragment's helper invocation, if any can be.
pub fn declare_helper_flag(shader: &mut Shader) -> Result<Option<Id>> {
    let is_fragment = |entry: &EntryPoint| entry.stage == Some(Stage::Fragment);
    if !shader.entries.all().iter().any(is_fragment) {
        return Ok(None);
    }
    let no = shader.declare().const_bool(false);
    let variable = variables::add_private(shader, "printf_is_helper", no);
    at_each_start(shader, is_fragment, |e, entry, twins| {
        // Where an invocation can be demoted, the built-in would have to be volatile.
        let is_helper = if e.shader.preamble.has_capability(Capability::DemoteToHelperInvocation) {
            e.typed(Scalar::Bool, 1, Op::IsHelperInvocationEXT)
        } else {
            load_built_in(e, entry, twins, (BuiltIn::HelperInvocation, Scalar::Bool, 1))
        };
        e.store(variable, is_helper);
    })?;
    Ok(Some(variable))
}

/// Adds code at the start of the chosen entry points. `emit` is also given all that share the function.
pub fn at_each_start(
    shader: &mut Shader,
    is_chosen: impl Fn(&EntryPoint) -> bool,
    mut emit: impl FnMut(&mut Emitter, &EntryPoint, &[&EntryPoint]),
) -> Result<()> {
    let entries = shader.entries.all();
    let mut done: FxHashSet<Id> = FxHashSet::default();
    for entry in entries.iter().filter(|entry| is_chosen(entry) && done.insert(entry.function)) {
        // One function may serve as several entry points. Of different stages, they have no
        // built-in in common, and are left out.
        let twins: Vec<&EntryPoint> = entries.iter().filter(|one| one.function == entry.function).collect();
        let index = shader.functions.index_of(entry.function);
        if let Some(index) = index.filter(|_| twins.iter().all(|twin| twin.stage == entry.stage)) {
            shader.prepend_to_blocks(index, &FxHashSet::from_iter([0]), |e| emit(e, entry, &twins))?;
        }
    }
    Ok(())
}

/// Each of `twins`, which share the entry point's function, gains the built-in.
pub fn load_built_in(
    e: &mut Emitter,
    entry: &EntryPoint,
    twins: &[&EntryPoint],
    (builtin, scalar, count): (BuiltIn, Scalar, u32),
) -> Id {
    let ty = e.declare().vector_type(scalar, count);
    let variable = variables::builtin(e.shader, entry, builtin, StorageClass::Input, ty);
    for twin in twins {
        variables::expose(e.shader, twin, variable);
    }
    e.load(variable)
}

/// The built-ins that make up a stage's id, each with the type to declare it with.
fn id_builtins(stage: Option<Stage>) -> &'static [(BuiltIn, Scalar, u32)] {
    match stage {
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
    }
}

/// The id as three `u32`.
pub fn load_id(e: &mut Emitter, entry: &EntryPoint, twins: &[&EntryPoint]) -> Id {
    let mut coordinates = Vec::new();
    for &built_in in id_builtins(entry.stage) {
        coordinates.extend(load_coordinates(e, entry, twins, built_in));
    }
    coordinates.resize(3, e.declare().const_u32(0));
    let ty = e.declare().vector_type(Scalar::U32, 3);
    e.construct(ty, &coordinates)
}

/// A built-in's components as `u32`, whatever type the shader declared it with. Any that it lacks are 0.
pub fn load_coordinates(
    e: &mut Emitter,
    entry: &EntryPoint,
    twins: &[&EntryPoint],
    built_in: (BuiltIn, Scalar, u32),
) -> Vec<Id> {
    let value = load_built_in(e, entry, twins, built_in);
    let (scalar, count) = e.types().shape_of(value).unwrap_or((Scalar::U32, 0));
    let conversion = match scalar {
        Scalar::U32 => Op::CopyObject,
        Scalar::I32 => Op::Bitcast,
        _ if scalar.is_float() => Op::ConvertFToU,
        _ => Op::UConvert,
    };
    // The rest of a pixel's position is its depth.
    let axes = if built_in.0 == BuiltIn::FragCoord { 2 } else { built_in.2 };
    let convert = |axis: u32| {
        if axis >= count {
            return e.declare().const_u32(0);
        }
        let component = if count == 1 { value } else { e.extract(value, axis) };
        e.unary(conversion, Scalar::U32, 1, component)
    };
    (0..axes).map(convert).collect()
}
