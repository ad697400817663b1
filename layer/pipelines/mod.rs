//! Pipelines and shader objects: which modules each has, and how to make it again with others.

pub mod create;
pub mod shader_objects;
mod twins;

use std::ffi::c_void;
use std::sync::Arc;

use ash::vk;

use crate::calls::shape::Copies;
use crate::modules::Module;
use crate::names::{self, GivenName};
use crate::notices::{SpecializationConstant, StageNames};
use crate::{array, chain};
use twins::Twins;

/// Also a shader object, which has one stage.
#[derive(Default)]
pub struct Pipeline {
    pub handle: u64,
    pub name: GivenName,
    /// Its own, in the order of its create info.
    stages: Vec<Stage>,
    pub libraries: Vec<Arc<Pipeline>>,
    /// None unless the parent chooses among commands, and the create info could be copied.
    pub recipe: Option<Recipe>,
    twins: Twins,
}

pub struct Stage {
    pub stage: vk::ShaderStageFlags,
    pub module: Arc<Module>,
    pub entry: String,
    pub constants: Vec<SpecializationConstant>,
    pub subgroup_size: Option<u32>,
}

pub struct Recipe {
    pub info: CreateInfo,
    _copies: Copies,
}

#[derive(Clone, Copy)]
pub enum CreateInfo {
    Compute(*mut vk::ComputePipelineCreateInfo<'static>),
    Graphics(*mut vk::GraphicsPipelineCreateInfo<'static>),
    Object(*mut vk::ShaderCreateInfoEXT<'static>),
}

// SAFETY: it owns all that its create info points at, and nothing changes that once it is made.
unsafe impl Send for Recipe {}
// SAFETY: as above.
unsafe impl Sync for Recipe {}

impl Recipe {
    fn new(copy: impl FnOnce(&mut Copies) -> Option<CreateInfo>) -> Option<Self> {
        let mut copies = Copies::default();
        Some(Self { info: copy(&mut copies)?, _copies: copies })
    }
}

impl Stage {
    unsafe fn new(
        stage: vk::ShaderStageFlags,
        module: Arc<Module>,
        entry: *const std::ffi::c_char,
        specialization: *const vk::SpecializationInfo,
        chain: *const c_void,
    ) -> Self {
        let constants_of = |info: &vk::SpecializationInfo| {
            let constant = |entry: &vk::SpecializationMapEntry| SpecializationConstant {
                id: entry.constant_id,
                bytes: array(info.p_data.cast::<u8>().wrapping_add(entry.offset as usize), entry.size as u32)
                    .to_vec(),
            };
            array(info.p_map_entries, info.map_entry_count).iter().map(constant).collect()
        };
        let required = chain::find::<vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo>(chain);
        Self {
            stage,
            module,
            entry: names::text(entry),
            constants: specialization.as_ref().map(constants_of).unwrap_or_default(),
            subgroup_size: required.map(|required| (*required).required_subgroup_size),
        }
    }

    pub fn names(&self, pipeline: &Pipeline) -> StageNames {
        StageNames {
            stage: self.stage.as_raw(),
            hash: self.module.facts.hash,
            module: self.module.name.get(),
            pipeline: pipeline.name.get(),
        }
    }
}

impl Pipeline {
    /// With those of its libraries.
    pub fn stages(&self) -> Vec<&Stage> {
        self.stages.iter().chain(self.libraries.iter().flat_map(|library| library.stages())).collect()
    }
}
