//! The ways in which a driver is given SPIR-V.

use std::fs::File;

use ash::ext::shader_object;
use ash::prelude::VkResult;
use ash::vk::{self, ShaderStageFlags as Stages};

use crate::gpu::{Gpu, PUSHED};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Way {
    #[default]
    Module,
    Inline,
    /// Inline, in the parts of a graphics pipeline.
    Library,
    Object,
    /// A shader object, from the binary in `FILE.bin`. That is made first if it is missing or refused.
    Binary,
}

impl Way {
    pub fn named(name: &str) -> Self {
        match name {
            "module" => Self::Module,
            "inline" => Self::Inline,
            "library" => Self::Library,
            "object" => Self::Object,
            "binary" => Self::Binary,
            _ => panic!("there is no way `{name}`"),
        }
    }

    pub fn has_pipelines(self) -> bool {
        !matches!(self, Self::Object | Self::Binary)
    }
}

const STAGES: [(&str, Stages); 14] = [
    ("comp", Stages::COMPUTE),
    ("vert", Stages::VERTEX),
    ("tesc", Stages::TESSELLATION_CONTROL),
    ("tese", Stages::TESSELLATION_EVALUATION),
    ("geom", Stages::GEOMETRY),
    ("frag", Stages::FRAGMENT),
    ("task", Stages::TASK_EXT),
    ("mesh", Stages::MESH_EXT),
    ("rgen", Stages::RAYGEN_KHR),
    ("rmiss", Stages::MISS_KHR),
    ("rcall", Stages::CALLABLE_KHR),
    ("rint", Stages::INTERSECTION_KHR),
    ("rahit", Stages::ANY_HIT_KHR),
    ("rchit", Stages::CLOSEST_HIT_KHR),
];

pub struct Shader {
    pub stage: Stages,
    path: String,
    words: Vec<u32>,
}

impl Shader {
    pub fn read(path: &str) -> Self {
        let (_, stage) = STAGES
            .into_iter()
            .find(|(name, _)| path.ends_with(&format!(".{name}.spv")))
            .expect("the name has a stage");
        let words = File::open(path)
            .and_then(|mut file| ash::util::read_spv(&mut file))
            .expect("the file has SPIR-V");
        Self { stage, path: path.to_owned(), words }
    }

    /// `next` is the stage after it, if any.
    pub unsafe fn object(&self, gpu: &Gpu, next: Stages) -> VkResult<vk::ShaderEXT> {
        let objects = shader_object::Device::new(&gpu.instance, &gpu.device);
        let set_layouts = [gpu.set_layout];
        let create = |ty: vk::ShaderCodeTypeEXT, code: &[u8]| {
            let info = vk::ShaderCreateInfoEXT::default().stage(self.stage).next_stage(next).name(c"main");
            let info =
                info.code_type(ty).code(code).set_layouts(&set_layouts).push_constant_ranges(&[PUSHED]);
            let object = objects.create_shaders(&[info], None).map_err(|(_, failure)| failure)?[0];
            let objects = objects.clone();
            gpu.at_the_end(move |_| objects.destroy_shader(object, None));
            Ok(object)
        };
        let from_spirv = || create(vk::ShaderCodeTypeEXT::SPIRV, bytemuck::cast_slice(&self.words));
        if gpu.way == Way::Object {
            return from_spirv();
        }
        let cache = format!("{}.bin", self.path);
        if let Ok(Ok(object)) =
            std::fs::read(&cache).map(|binary| create(vk::ShaderCodeTypeEXT::BINARY, &binary))
        {
            return Ok(object);
        }
        let binary = objects.get_shader_binary_data(from_spirv()?)?;
        std::fs::write(&cache, &binary).expect("the folder can be written");
        create(vk::ShaderCodeTypeEXT::BINARY, &binary)
    }
}

/// Calls `make` with the shaders as the stages of a pipeline, which lasts until the end.
pub unsafe fn pipeline(
    gpu: &Gpu,
    shaders: &[Shader],
    make: impl FnOnce(
        &[vk::PipelineShaderStageCreateInfo],
    ) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
) -> VkResult<vk::Pipeline> {
    let mut modules: Vec<_> =
        shaders.iter().map(|shader| vk::ShaderModuleCreateInfo::default().code(&shader.words)).collect();
    let mut stages = Vec::new();
    for (shader, info) in shaders.iter().zip(&mut modules) {
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(shader.stage).name(c"main");
        stages.push(match gpu.way {
            Way::Module => stage.module(gpu.device.create_shader_module(info, None)?),
            _ => stage.push_next(info),
        });
    }
    let made = make(&stages);
    stages.iter().for_each(|stage| gpu.device.destroy_shader_module(stage.module, None));
    let pipeline = made.map_err(|(_, failure)| failure)?[0];
    gpu.at_the_end(move |device| device.destroy_pipeline(pipeline, None));
    Ok(pipeline)
}
