//! The hooks that create pipelines. They lower the SPIR-V that is inline in stages.

use std::ffi::c_void;
use std::sync::Arc;

use ash::vk::{self, GraphicsPipelineLibraryFlagsEXT as Parts, Handle};

use super::{CreateInfo, Pipeline, Recipe, Stage};
use crate::calls::table;
use crate::chain::{self, Chain};
use crate::device::{DEVICES, Device};
use crate::modules::{Module, report_unlowered};
use crate::{Allocator, Hook, array, guarded};

type StageInfo = vk::PipelineShaderStageCreateInfo<'static>;
type ModuleInfo = vk::ShaderModuleCreateInfo<'static>;

pub fn hook(name: &[u8]) -> Option<Hook> {
    Some(match name {
        b"vkCreateComputePipelines" => create_compute as _,
        b"vkCreateGraphicsPipelines" => create_graphics as _,
        b"vkCreateRayTracingPipelines" => create_ray_tracing as _,
        b"vkCreateRayTracingPipelinesNV" => create_ray_tracing_nv as _,
        _ => return None,
    })
}

/// One call's pipelines, and all that their changed create infos point at.
struct Batch {
    device: Arc<Device>,
    /// The last is the one whose create info is being read.
    pipelines: Vec<Pipeline>,
    modules: Vec<(Chain, Vec<u32>)>,
    stages: Vec<Vec<StageInfo>>,
    groups: Vec<(Chain, Vec<vk::GraphicsShaderGroupCreateInfoNV<'static>>)>,
}

impl Batch {
    unsafe fn new(handle: vk::Device) -> Self {
        let (pipelines, modules, stages, groups) = Default::default();
        Self { device: DEVICES.of(handle), pipelines, modules, stages, groups }
    }

    unsafe fn start(&mut self, links: *const vk::PipelineLibraryCreateInfoKHR, recipe: Option<Recipe>) {
        let linked = links.as_ref().map_or(&[][..], |links| array(links.p_libraries, links.library_count));
        let libraries = linked.iter().filter_map(|&library| self.device.pipelines.get(library)).collect();
        self.pipelines.push(Pipeline { libraries, recipe, ..Pipeline::default() });
    }

    /// Notes a stage, and gives it as the driver is to have it.
    unsafe fn stage(&mut self, info: StageInfo) -> StageInfo {
        let mut chain = Chain::new(info.p_next);
        let (module, lowered) = match chain.get::<ModuleInfo>().filter(|_| info.module.is_null()) {
            Some(inline) => {
                let (module, lowered) = Module::new(&self.device, inline.p_code.cast(), inline.code_size);
                module.name.set_from_chain(info.p_next);
                (Arc::new(module), lowered)
            }
            None => (self.device.modules.get(info.module).unwrap_or_default(), None),
        };
        let stage = Stage::new(info.stage, module, info.p_name, info.p_specialization_info, info.p_next);
        self.pipelines.last_mut().expect("one has been started").stages.push(stage);
        let Some(words) = lowered else { return info };
        let Some(inline) = chain.edit::<ModuleInfo>() else {
            report_unlowered(&self.device, "its stage's chain cannot be copied");
            return info;
        };
        (inline.p_code, inline.code_size) = (words.as_ptr(), size_of_val(&words[..]));
        let p_next = chain.first;
        self.modules.push((chain, words));
        StageInfo { p_next, ..info }
    }

    unsafe fn stages(&mut self, first: *const StageInfo, count: u32) -> *const StageInfo {
        let stages: Vec<StageInfo> = array(first, count).iter().map(|&stage| self.stage(stage)).collect();
        let copy = if stages.is_empty() { first } else { stages.as_ptr() };
        self.stages.push(stages);
        copy
    }

    /// A graphics pipeline's chain, in which NVIDIA's generated commands keep more stages.
    unsafe fn shader_groups(&mut self, first: *const c_void) -> *const c_void {
        let mut chain = Chain::new(first);
        let Some(listed) = chain.edit::<vk::GraphicsPipelineShaderGroupsCreateInfoNV>() else { return first };
        let mut groups = array(listed.p_groups, listed.group_count).to_vec();
        for group in &mut groups {
            group.p_stages = self.stages(group.p_stages, group.stage_count);
        }
        listed.p_groups = groups.as_ptr();
        let copy = chain.first;
        self.groups.push((chain, groups));
        copy
    }

    /// Whatever the result, those that were made have a handle.
    unsafe fn finish(self, created: *mut vk::Pipeline, result: vk::Result) -> vk::Result {
        let handles = array(created, self.pipelines.len() as u32);
        for (mut pipeline, &handle) in
            self.pipelines.into_iter().zip(handles).filter(|(_, own)| !own.is_null())
        {
            pipeline.handle = handle.as_raw();
            self.device.pipelines.insert(handle, pipeline);
        }
        result
    }
}

unsafe extern "system" fn create_compute(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo<'static>,
    allocator: Allocator,
    created: *mut vk::Pipeline,
) -> vk::Result {
    guarded(|| {
        let (mut batch, mut infos) = (Batch::new(handle), array(infos, count).to_vec());
        let device = batch.device.clone();
        for info in &mut infos {
            let shape = &table::COMPUTE_PIPELINE_CREATE_INFO;
            let copy = || Recipe::new(|copies| copies.of(&device, info, shape).map(CreateInfo::Compute));
            batch.start(std::ptr::null(), device.chooses().then(copy).flatten());
            info.stage = batch.stage(info.stage);
        }
        let create = device.below.fp_v1_0().create_compute_pipelines;
        let result = create(handle, cache, count, infos.as_ptr(), allocator, created);
        batch.finish(created, result)
    })
}

unsafe extern "system" fn create_graphics(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::GraphicsPipelineCreateInfo<'static>,
    allocator: Allocator,
    created: *mut vk::Pipeline,
) -> vk::Result {
    guarded(|| {
        let (mut batch, mut infos) = (Batch::new(handle), array(infos, count).to_vec());
        let device = batch.device.clone();
        for info in &mut infos {
            let has_stages =
                parts_of(info).intersects(Parts::PRE_RASTERIZATION_SHADERS | Parts::FRAGMENT_SHADER);
            // Without them, the pointer to the stages may be anything.
            let (own, shape) =
                (if has_stages { *info } else { info.stages(&[]) }, &table::GRAPHICS_PIPELINE_CREATE_INFO);
            let copy = || Recipe::new(|copies| copies.of(&device, &own, shape).map(CreateInfo::Graphics));
            let links = chain::find::<vk::PipelineLibraryCreateInfoKHR>(info.p_next).unwrap_or_default();
            batch.start(links, device.chooses().then(copy).flatten());
            if has_stages {
                info.p_stages = batch.stages(info.p_stages, info.stage_count);
                info.p_next = batch.shader_groups(info.p_next);
            }
        }
        let create = device.below.fp_v1_0().create_graphics_pipelines;
        let result = create(handle, cache, count, infos.as_ptr(), allocator, created);
        batch.finish(created, result)
    })
}

/// Those whose state the create info has itself.
pub unsafe fn parts_of(info: &vk::GraphicsPipelineCreateInfo) -> Parts {
    if let Some(stated) = chain::find::<vk::GraphicsPipelineLibraryCreateInfoEXT>(info.p_next) {
        return (*stated).flags;
    }
    let is_library = match chain::find::<vk::PipelineCreateFlags2CreateInfoKHR>(info.p_next) {
        Some(newer) => (*newer).flags.contains(vk::PipelineCreateFlags2KHR::LIBRARY),
        None => info.flags.contains(vk::PipelineCreateFlags::LIBRARY_KHR),
    };
    let links = chain::find::<vk::PipelineLibraryCreateInfoKHR>(info.p_next);
    if !is_library && links.is_none_or(|links| (*links).library_count == 0) {
        !Parts::empty()
    } else {
        Parts::empty()
    }
}

unsafe extern "system" fn create_ray_tracing(
    handle: vk::Device,
    deferred: vk::DeferredOperationKHR,
    cache: vk::PipelineCache,
    count: u32,
    originals: *const vk::RayTracingPipelineCreateInfoKHR<'static>,
    allocator: Allocator,
    created: *mut vk::Pipeline,
) -> vk::Result {
    guarded(|| {
        let (mut batch, mut infos) = (Batch::new(handle), array(originals, count).to_vec());
        for info in &mut infos {
            batch.start(info.p_library_info, None);
            info.p_stages = batch.stages(info.p_stages, info.stage_count);
        }
        let create: vk::PFN_vkCreateRayTracingPipelinesKHR =
            batch.device.hooked(c"vkCreateRayTracingPipelinesKHR");
        // The copies end with this call, and the handles are needed now, so the work cannot be deferred.
        let now = vk::DeferredOperationKHR::null();
        match batch.finish(created, create(handle, now, cache, count, infos.as_ptr(), allocator, created)) {
            vk::Result::SUCCESS if deferred != now => vk::Result::OPERATION_NOT_DEFERRED_KHR,
            result => result,
        }
    })
}

unsafe extern "system" fn create_ray_tracing_nv(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::RayTracingPipelineCreateInfoNV<'static>,
    allocator: Allocator,
    created: *mut vk::Pipeline,
) -> vk::Result {
    guarded(|| {
        let (mut batch, mut infos) = (Batch::new(handle), array(infos, count).to_vec());
        for info in &mut infos {
            batch.start(std::ptr::null(), None);
            info.p_stages = batch.stages(info.p_stages, info.stage_count);
        }
        let create: vk::PFN_vkCreateRayTracingPipelinesNV =
            batch.device.hooked(c"vkCreateRayTracingPipelinesNV");
        batch.finish(created, create(handle, cache, count, infos.as_ptr(), allocator, created))
    })
}
