//! The shaders of one pass, while they are given their resources.

use super::attributes::{self, Fed};
use super::bind::{self, Bound};
use super::claim::StorageNames;
use super::survey::Survey;
use super::{Draft, entries, fullscreen, linkage, mesh, push, samplers, targets};
use crate::Result;
use crate::api_names::GROUPS;
use crate::diagnostic::ensure;
use crate::gpu::Mesh;
use crate::ir::{Stage, ValidShader};
use crate::run::launch::volume;

const LEAST_DEFAULT_LENGTH: u64 = 1024;

pub struct Stages {
    pub pass: usize,
    /// One, or a draw's vertex and then its fragment shader.
    pub surveys: Vec<Survey>,
    pub groups: [u32; 3],
    pub bound: Bound,
    /// The memory of each colour output, by location.
    pub targets: Vec<Option<usize>>,
    pub depth: Option<usize>,
    /// What a fragment shader that runs alone gets as its inputs.
    pub stand_ins: Option<usize>,
    attributes: Vec<Fed>,
    pub mesh: Option<Mesh>,
    pub has_wider_outputs: bool,
}

impl Stages {
    pub(super) fn new(draft: &mut Draft, pass: usize, shaders: Vec<ValidShader>) -> Result<Self> {
        let chosen = entries::choose(draft, pass, shaders)?;
        let modules = chosen.len();
        let surveys = chosen.into_iter().map(|entry| Survey::new(draft, pass, modules, entry));
        let surveys = surveys.collect::<Result<Vec<Survey>>>()?;
        let has_wider_outputs = match &surveys[..] {
            [vertex, fragment] => linkage::check(vertex, fragment, &mut draft.warnings)?,
            _ => false,
        };
        let groups = draft.wishes.passes[pass].groups.or(draft.wishes.options.groups).unwrap_or([1; 3]);
        ensure!(!groups.contains(&0), Usage, "{GROUPS} cannot be 0");
        let (bound, targets, depth, stand_ins, attributes, mesh) = Default::default();
        Ok(Self {
            pass,
            surveys,
            groups,
            bound,
            targets,
            depth,
            stand_ins,
            attributes,
            mesh,
            has_wider_outputs,
        })
    }

    pub fn of_stage(&self, stage: Stage) -> Option<&Survey> {
        self.surveys.iter().find(|survey| survey.stage == stage)
    }

    pub(super) fn count_vertices(&mut self, draft: &mut Draft) -> Result<()> {
        if self.of_stage(Stage::Vertex).is_some() {
            self.mesh = Some(mesh::count(draft, self, &self.attributes)?);
        }
        Ok(())
    }

    /// Of a runtime array: an element for each invocation. A vertex shader's are not yet counted.
    fn default_length(&self, draft: &Draft) -> Result<u64> {
        let [width, height] = draft.wishes.target_size()?.map(u64::from);
        let invocations = |survey: &Survey| match survey.workgroup {
            Some(workgroup) => volume(workgroup.grid(self.groups)),
            None if survey.stage == Stage::Fragment => width * height,
            None => 0,
        };
        Ok(self.surveys.iter().map(invocations).fold(LEAST_DEFAULT_LENGTH, u64::max))
    }

    fn bind_descriptors_and_outputs(&mut self, draft: &mut Draft) -> Result<()> {
        for survey in &mut self.surveys {
            bind::bind(draft, survey, &mut self.bound)?;
        }
        let Some(fragment) = self.surveys.iter().find(|survey| survey.stage == Stage::Fragment) else {
            return Ok(());
        };
        self.targets = targets::add(draft, fragment, &self.bound)?;
        match self.of_stage(Stage::Vertex) {
            None => self.stand_ins = Some(fullscreen::add_stand_ins(draft, fragment)?),
            Some(vertex) => {
                self.depth = Some(targets::depth(draft, [vertex, fragment], &self.targets, &self.bound)?)
            }
        }
        Ok(())
    }

    fn bind_references_and_attributes(&mut self, draft: &mut Draft) -> Result<()> {
        self.surveys.iter().try_for_each(|survey| push::share_references(draft, survey))?;
        if let Some(vertex) = self.of_stage(Stage::Vertex) {
            self.attributes = attributes::add(draft, vertex)?;
        }
        Ok(())
    }
}

/// Descriptors go first, since a reference or an attribute takes a buffer as another shader lays it out.
pub fn bind_all(draft: &mut Draft, all: &mut [Stages]) -> Result<()> {
    let surveys = || all.iter().flat_map(|stages| &stages.surveys);
    samplers::check_settings(surveys().flat_map(|survey| &survey.resources), draft.wishes.options)?;
    draft.sharing.storage_names = StorageNames::new(draft.wishes, surveys());
    let mut longest = 0;
    for bind in [Stages::bind_descriptors_and_outputs, Stages::bind_references_and_attributes] {
        for stages in &mut *all {
            draft.store.default_length = stages.default_length(draft)?;
            longest = longest.max(draft.store.default_length);
            bind(stages, draft)?;
        }
    }
    draft.store.default_length = longest;
    draft.sharing.check_binds(draft.wishes)
}
