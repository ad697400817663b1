//! Entry points: their stages, their interfaces, and the code that each one reaches.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::annotations::Annotations;
use super::constants::Constants;
use super::{Function, Section, Shader};
use crate::Result;
use crate::diagnostic::error;
use crate::spirv::{
    self, BuiltIn, Decoration, ExecutionMode, ExecutionModel, Id, Instruction, Op, StorageClass,
};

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

    fn from_model(model: u32) -> Option<Self> {
        match ExecutionModel::from_u32(model)? {
            ExecutionModel::TaskNV => Some(Self::Task),
            ExecutionModel::MeshNV => Some(Self::Mesh),
            model => STAGES.iter().find(|stage| stage.1 == model).map(|stage| stage.0),
        }
    }

    pub(crate) fn has_workgroups(self) -> bool {
        matches!(self, Self::Compute | Self::Task | Self::Mesh)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(STAGES[*self as usize].3)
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

#[derive(Clone, Debug)]
pub struct EntryPoint {
    /// The place of its instruction in the section.
    pub index: usize,
    /// None for an OpenCL kernel, or for a model from a later grammar.
    pub stage: Option<Stage>,
    pub function: Id,
    pub name: String,
}

impl fmt::Display for EntryPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.stage {
            Some(stage) => write!(f, "{} ({stage})", self.name),
            None => f.write_str(&self.name),
        }
    }
}

impl Shader {
    pub(crate) fn entry_points(&self) -> Vec<EntryPoint> {
        let entries = self.section(Section::EntryPoints).iter().enumerate();
        entries
            .filter(|(_, entry)| entry.op() == Op::EntryPoint)
            .map(|(index, entry)| EntryPoint {
                index,
                stage: Stage::from_model(entry.word(0)),
                function: entry.id(1),
                name: entry.text(2),
            })
            .collect()
    }

    /// The entry point of that name; with no name, the only one, or else the only one that can run.
    pub(crate) fn choose_entry_point(&self, name: Option<&str>) -> Result<EntryPoint> {
        let all = self.entry_points();
        let named: Vec<&EntryPoint> =
            all.iter().filter(|entry| name.is_none_or(|name| entry.name == name)).collect();
        let of_stage = |stage: Stage| -> Vec<&EntryPoint> {
            named.iter().copied().filter(|entry| entry.stage == Some(stage)).collect()
        };
        let likeliest =
            [of_stage(Stage::Compute), of_stage(Stage::Fragment)].into_iter().find(|some| !some.is_empty());
        match (likeliest.as_deref().unwrap_or(&named), name) {
            ([only], _) => Ok((*only).clone()),
            ([], Some(name)) => Err(error!(Usage, "the module has no entry point `{name}`")
                .suggest(name, all.iter().map(|entry| &entry.name))),
            ([], None) => Err(error!(Usage, "the module has no entry point")),
            _ => {
                let listed: Vec<String> = all.iter().map(ToString::to_string).collect();
                Err(error!(Usage, "the module has several entry points: {}", listed.join(", "))
                    .help("choose one with --entry"))
            }
        }
    }

    pub(crate) fn function_index(&self, id: Id) -> Option<usize> {
        self.functions.iter().position(|function| function.id() == id)
    }

    /// A function and all that it calls, at any depth.
    pub(crate) fn reachable_functions(&self, root: Id) -> Vec<&Function> {
        let mut unseen: FxHashMap<Id, &Function> = self.functions.iter().map(|one| (one.id(), one)).collect();
        let mut reached: Vec<&Function> = unseen.remove(&root).into_iter().collect();
        let mut next = 0;
        while let Some(&function) = reached.get(next) {
            reached.extend(function.callees().filter_map(|callee| unseen.remove(&callee)));
            next += 1;
        }
        reached
    }

    /// The functions that hold an instruction which passes the test, or call one that does.
    pub(crate) fn functions_reaching(&self, test: impl Fn(&Instruction) -> bool) -> FxHashSet<Id> {
        let mut callers: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
        for function in &self.functions {
            function.callees().for_each(|callee| callers.entry(callee).or_default().push(function.id()));
        }
        let holders = self.functions.iter().filter(|function| function.instructions().any(&test));
        let mut pending: Vec<Id> = holders.map(Function::id).collect();
        let mut reaching = FxHashSet::default();
        while let Some(function) = pending.pop() {
            if reaching.insert(function) {
                pending.extend(callers.remove(&function).unwrap_or_default());
            }
        }
        reaching
    }

    /// The global variables that an entry point's code refers to, in the module's order.
    pub(crate) fn used_variables(&self, entry: &EntryPoint) -> Vec<&Instruction> {
        let mut used = FxHashSet::default();
        let debug_sets = self.imports(|name| name.starts_with("NonSemantic.Shader.DebugInfo"));
        for instruction in
            self.reachable_functions(entry.function).into_iter().flat_map(Function::instructions)
        {
            if instruction.is_opaque() {
                used.extend(instruction.ids_from(0));
            } else if !(instruction.is_extended() && debug_sets.contains(&instruction.id(0))) {
                used.extend(spirv::grammar::id_indices(instruction).map(|index| instruction.id(index)));
            }
        }
        self.global_variables().filter(|variable| used.contains(&variable.result)).collect()
    }

    pub(crate) fn global_variables(&self) -> impl Iterator<Item = &Instruction> {
        self.section(Section::Globals)
            .iter()
            .filter(|one| matches!(one.op(), Op::Variable | Op::UntypedVariableKHR))
    }

    pub(crate) fn interface(&self, entry: &EntryPoint) -> impl Iterator<Item = Id> + use<'_> {
        let instruction = &self.section(Section::EntryPoints)[entry.index];
        instruction.ids_from(instruction.after_string(2))
    }

    /// Lists a variable in an entry point's interface, where SPIR-V wants it there.
    pub(crate) fn expose_to(&mut self, entry: &EntryPoint, variable: Id) {
        let is_io = matches!(self.class_of(variable), Some(StorageClass::Input | StorageClass::Output));
        if (is_io || self.header.version >= spirv::version(1, 4))
            && !self.interface(entry).any(|id| id == variable)
        {
            self.edit_section(Section::EntryPoints, |entries| entries[entry.index].operands.push(variable.0));
        }
    }

    /// Adds a variable that any entry point may use.
    pub(crate) fn shared_variable(
        &mut self,
        name: &str,
        class: StorageClass,
        ty: Id,
        initial: Option<Id>,
    ) -> Id {
        let variable = self.global_variable(class, ty, initial);
        self.set_name(variable, name);
        self.entry_points().iter().for_each(|entry| self.expose_to(entry, variable));
        variable
    }

    /// Adds a storage buffer of type `block` at a set and binding that nothing else has.
    pub(crate) fn storage_buffer(&mut self, name: &str, block: Id, (set, binding): (u32, u32)) -> Result<Id> {
        let annotations = Annotations::new(self);
        let is_there = |&variable: &Id| annotations.binding(variable) == Some((set, binding));
        if let Some(holder) = self.global_variables().map(|variable| variable.result).find(is_there) {
            let holder = annotations
                .name(holder)
                .or(annotations.name(self.pointee_of(holder)))
                .unwrap_or("a resource");
            return Err(
                error!(Usage, "descriptor {set}.{binding} is taken by `{holder}`").help("choose a free one")
            );
        }
        if self.header.version < spirv::version(1, 3) {
            self.require_extension("SPV_KHR_storage_buffer_storage_class");
        }
        let variable = self.shared_variable(name, StorageClass::StorageBuffer, block, None);
        self.decorate(variable, Decoration::DescriptorSet, &[set]);
        self.decorate(variable, Decoration::Binding, &[binding]);
        Ok(variable)
    }

    /// The entry point's variable for a built-in, which is made with type `ty` if it has none.
    pub(crate) fn builtin_variable(
        &mut self,
        entry: &EntryPoint,
        builtin: BuiltIn,
        class: StorageClass,
        ty: Id,
    ) -> Id {
        let decoration = [Decoration::BuiltIn as u32, builtin as u32];
        let is_decoration = |one: &&Instruction| one.op() == Op::Decorate && one.words_from(1) == decoration;
        let existing = self
            .section(Section::Annotations)
            .iter()
            .filter(is_decoration)
            .map(|one| one.id(0))
            .find(|&id| self.class_of(id) == Some(class) && self.interface(entry).any(|is| is == id));
        existing.unwrap_or_else(|| {
            let variable = self.global_variable(class, ty, None);
            self.decorate(variable, Decoration::BuiltIn, &[builtin as u32]);
            self.set_name(variable, &format!("{builtin:?}"));
            self.expose_to(entry, variable);
            variable
        })
    }

    /// The parameters of each of an entry point's execution modes of one kind.
    pub(crate) fn execution_modes(
        &self,
        entry: &EntryPoint,
        mode: ExecutionMode,
    ) -> impl Iterator<Item = &[u32]> {
        let wanted = [entry.function.0, mode as u32];
        let modes = self.section(Section::ExecutionModes).iter();
        modes.filter(move |one| one.operands.starts_with(&wanted)).map(|one| one.words_from(2))
    }

    pub(crate) fn workgroup_size(
        &self,
        entry: &EntryPoint,
        annotations: &Annotations,
        constants: &Constants,
    ) -> Option<[u32; 3]> {
        // A constant with the built-in's decoration overrides either execution mode.
        let decorated = self.section(Section::Globals).iter().find_map(|constant| {
            let is_size =
                annotations.get(constant.result, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32);
            constants.components(constant.result).filter(|_| is_size)
        });
        let size: Vec<u32> = if let Some(size) = decorated {
            size.iter().map(|&bits| bits as u32).collect()
        } else if let Some(ids) = self.execution_modes(entry, ExecutionMode::LocalSizeId).next() {
            ids.iter().map(|&id| Some(constants.scalar(Id(id))? as u32)).collect::<Option<_>>()?
        } else {
            self.execution_modes(entry, ExecutionMode::LocalSize).next()?.to_vec()
        };
        size.try_into().ok().filter(|_| entry.stage.is_some_and(Stage::has_workgroups))
    }
}
