//! Takes each pass's shaders through reflection and binding, in the order that sharing needs.

use super::PlanBuilder;
use super::bindings::request::StorageNames;
use super::bindings::{bind, push, samplers};
use super::draws::{attributes, fullscreen, mesh, program_mesh, targets};

use super::shaders::reflected::ReflectedShader;
use super::shaders::{entries, linkage};
use super::stages::Stages;
use crate::Result;
use crate::api_names::GROUPS;
use crate::diagnostic::ensure;
use crate::ir::Stage;
use crate::run::capture::manifest::CapturedSlot;
use crate::run::launch::volume;
use crate::run::pass::PassShader;

const LEAST_DEFAULT_LENGTH: u64 = 1024;

impl Stages {
    pub fn new(builder: &mut PlanBuilder, pass: usize, shaders: Vec<PassShader>) -> Result<Self> {
        let chosen = entries::choose(builder, pass, shaders)?;
        let modules = chosen.len();
        let reflected_shaders =
            chosen.into_iter().map(|entry| ReflectedShader::new(builder, pass, modules, entry));
        let reflected_shaders = reflected_shaders.collect::<Result<Vec<ReflectedShader>>>()?;
        let has_wider_outputs = match &reflected_shaders[..] {
            [vertex, fragment] => linkage::check(vertex, fragment, &mut builder.warnings)?,
            _ => false,
        };
        let groups = builder.asked.passes[pass].groups.or(builder.asked.options.groups).unwrap_or([1; 3]);
        ensure!(!groups.contains(&0), Usage, "{GROUPS} cannot be 0");
        let (bound, targets, depth, stand_ins, attributes, mesh, given_mesh) = Default::default();
        Ok(Self {
            pass,
            reflected_shaders,
            groups,
            bound,
            targets,
            depth,
            stand_ins,
            attributes,
            mesh,
            given_mesh,
            has_wider_outputs,
        })
    }

    pub fn count_vertices(&mut self, builder: &mut PlanBuilder) -> Result<()> {
        if let Some(draw) = builder.asked.program_draw(self.pass) {
            self.mesh = Some(program_mesh::of_draw(builder, self, &self.attributes, draw)?);
        } else if self.of_stage(Stage::Vertex).is_some() {
            let (mesh, given) = mesh::count(builder, self, &self.attributes)?;
            (self.mesh, self.given_mesh) = (Some(mesh), given);
        }
        Ok(())
    }

    /// Of a runtime array: an element for each invocation. A vertex shader's are not yet counted.
    fn default_length(&self, builder: &PlanBuilder) -> Result<u64> {
        let [width, height] = builder.asked.target_size()?.map(u64::from);
        let invocations = |reflected: &ReflectedShader| match reflected.workgroup {
            Some(workgroup) => volume(workgroup.grid(self.groups)),
            None if reflected.stage == Stage::Fragment => width * height,
            None => 0,
        };
        Ok(self.reflected_shaders.iter().map(invocations).fold(LEAST_DEFAULT_LENGTH, u64::max))
    }

    fn bind_descriptors_and_outputs(&mut self, builder: &mut PlanBuilder) -> Result<()> {
        for reflected in &mut self.reflected_shaders {
            bind::bind(builder, reflected, &mut self.bound)?;
        }
        let (vertex, fragment) = (self.of_stage(Stage::Vertex), self.of_stage(Stage::Fragment));
        let targets = fragment
            .map(|fragment| targets::add(builder, fragment, &self.bound))
            .transpose()?
            .unwrap_or_default();
        // A program's draw may have depths with no fragment shader, or have none.
        let has_depth = match builder.asked.program_draw(self.pass) {
            Some(_) => targets::is_captured(
                builder,
                &self.reflected_shaders[self.reflected_shaders.len() - 1],
                CapturedSlot::Depth,
            ),
            None => fragment.is_some(),
        };
        match (vertex, fragment) {
            (None, Some(fragment)) => self.stand_ins = Some(fullscreen::add_stand_ins(builder, fragment)?),
            (Some(vertex), _) if has_depth => {
                self.depth = Some(targets::depth(
                    builder,
                    [vertex, fragment.unwrap_or(vertex)],
                    &targets,
                    &self.bound,
                )?)
            }
            _ => {}
        }
        self.targets = targets;
        Ok(())
    }

    fn bind_references_and_attributes(&mut self, builder: &mut PlanBuilder) -> Result<()> {
        self.reflected_shaders.iter().try_for_each(|reflected| push::share_references(builder, reflected))?;
        if let Some(vertex) = self.of_stage(Stage::Vertex) {
            self.attributes = attributes::add(builder, vertex)?;
        }
        Ok(())
    }
}

/// Descriptors go first, since a reference or an attribute takes a buffer as another shader lays it out.
pub fn bind_all(builder: &mut PlanBuilder, all: &mut [Stages]) -> Result<()> {
    let reflected_shaders = || all.iter().flat_map(|stages| &stages.reflected_shaders);
    samplers::check_settings(
        reflected_shaders().flat_map(|reflected| &reflected.resources),
        builder.asked.options,
    )?;
    builder.sharing.storage_names = StorageNames::new(builder.asked, reflected_shaders());
    let mut longest = 0;
    for bind in [Stages::bind_descriptors_and_outputs, Stages::bind_references_and_attributes] {
        for stages in &mut *all {
            builder.store.default_length = stages.default_length(builder)?;
            longest = longest.max(builder.store.default_length);
            bind(stages, builder)?;
        }
    }
    builder.store.default_length = longest;
    builder.sharing.check_binds(builder.asked)
}
