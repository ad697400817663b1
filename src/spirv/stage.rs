//! Shader stages and their names.

use std::fmt;

use super::ExecutionModel;
use crate::Result;
use crate::diagnostic::error;

/// A shader stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are Vulkan's")]
pub enum Stage {
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Fragment,
    Compute,
    Task,
    Mesh,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

/// Each stage with its execution model, its GLSL suffix and its name, in the enum's order.
const STAGES: [(Stage, ExecutionModel, &str, &str); 14] = [
    (Stage::Vertex, ExecutionModel::Vertex, "vert", "vertex"),
    (Stage::TessellationControl, ExecutionModel::TessellationControl, "tesc", "tess_control"),
    (Stage::TessellationEvaluation, ExecutionModel::TessellationEvaluation, "tese", "tess_evaluation"),
    (Stage::Geometry, ExecutionModel::Geometry, "geom", "geometry"),
    (Stage::Fragment, ExecutionModel::Fragment, "frag", "fragment"),
    (Stage::Compute, ExecutionModel::GLCompute, "comp", "compute"),
    (Stage::Task, ExecutionModel::TaskEXT, "task", "task"),
    (Stage::Mesh, ExecutionModel::MeshEXT, "mesh", "mesh"),
    (Stage::RayGeneration, ExecutionModel::RayGenerationKHR, "rgen", "raygen"),
    (Stage::Intersection, ExecutionModel::IntersectionKHR, "rint", "intersection"),
    (Stage::AnyHit, ExecutionModel::AnyHitKHR, "rahit", "any_hit"),
    (Stage::ClosestHit, ExecutionModel::ClosestHitKHR, "rchit", "closest_hit"),
    (Stage::Miss, ExecutionModel::MissKHR, "rmiss", "miss"),
    (Stage::Callable, ExecutionModel::CallableKHR, "rcall", "callable"),
];

impl Stage {
    pub(crate) fn model(self) -> ExecutionModel {
        STAGES[self as usize].1
    }

    pub(crate) fn from_model(model: ExecutionModel) -> Option<Self> {
        match model {
            ExecutionModel::TaskNV => Some(Self::Task),
            ExecutionModel::MeshNV => Some(Self::Mesh),
            model => STAGES.iter().find(|stage| stage.1 == model).map(|stage| stage.0),
        }
    }

    /// How a record names it. 0 is no stage.
    pub(crate) fn code(self) -> u32 {
        self as u32 + 1
    }

    pub(crate) fn from_code(code: u32) -> Option<Self> {
        STAGES.get((code as usize).checked_sub(1)?).map(|stage| stage.0)
    }

    pub(crate) fn name(self) -> &'static str {
        STAGES[self as usize].3
    }

    #[cfg(has_layer)]
    pub(crate) fn traces_rays(self) -> bool {
        use Stage::*;
        !matches!(
            self,
            Vertex
                | TessellationControl
                | TessellationEvaluation
                | Geometry
                | Fragment
                | Compute
                | Task
                | Mesh
        )
    }

    /// Those among Vulkan's stage flags, less the ray tracing ones, whose subgroups may change as they run.
    #[cfg(feature = "gpu")]
    pub(crate) fn all_in(flags: u32) -> Vec<Self> {
        let in_the_order_of_flags = STAGES[..=Self::Mesh as usize].iter().map(|stage| stage.0);
        in_the_order_of_flags.filter(|&stage| flags >> stage as u32 & 1 != 0).collect()
    }

    pub(crate) fn has_workgroups(self) -> bool {
        matches!(self, Self::Compute | Self::Task | Self::Mesh)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Takes a GLSL suffix such as `comp`, or a name such as `compute`, in any case.
impl std::str::FromStr for Stage {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_named =
            |suffix: &str, name: &str| text.eq_ignore_ascii_case(suffix) || text.eq_ignore_ascii_case(name);
        let found = STAGES.iter().find(|stage| is_named(stage.2, stage.3)).map(|stage| stage.0);
        found.ok_or_else(|| {
            error!(Usage, "`{text}` is not a stage").suggest(text, STAGES.map(|stage| stage.2))
        })
    }
}
