//! Swaps SPIR-V for its lowered form: in modules, and inline in the stages of pipelines.

use std::ffi::c_void;
use std::sync::atomic::Ordering;

use ash::vk;

use crate::chain::{self, Chain};
use crate::device::{DEVICES, Device};
use crate::wire::{self, DeviceFacts, Kind};
use crate::{Hook, array, guarded, parent};

type Stage<'a> = vk::PipelineShaderStageCreateInfo<'a>;
type ModuleInfo = vk::ShaderModuleCreateInfo<'static>;
type Allocator<'a> = *const vk::AllocationCallbacks<'a>;

pub fn hook(name: &[u8]) -> Option<Hook> {
    Some(match name {
        b"vkCreateShaderModule" => create_module as _,
        b"vkCreateComputePipelines" => create_compute as _,
        b"vkCreateGraphicsPipelines" => create_graphics as _,
        b"vkCreateRayTracingPipelines" => create_ray_tracing as _,
        b"vkCreateRayTracingPipelinesNV" => create_ray_tracing_nv as _,
        _ => return None,
    })
}

/// What to give the driver in place of a module. None if it goes as it is.
pub unsafe fn lower(device: &Device, code: *const c_void, size: usize) -> Option<Vec<u32>> {
    if size > wire::LARGEST_FRAME - DeviceFacts::BYTES {
        report_unlowered(device, "it is past the limit of 256 MiB");
        return None;
    }
    let parts = [&device.target.to_bytes(), array(code.cast(), size as u32)];
    // A program that is out of descriptors, or has entered a sandbox, can open no new connection.
    let ask_by_ring =
        |cause| device.ring.as_ref().and_then(|ring| ring.ask(Kind::Module, &parts)).ok_or(cause);
    let reply = parent::ask(Kind::Module, &parts).or_else(ask_by_ring);
    let report = |cause: &_| report_unlowered(device, &format!("the program cannot reach vkprintf: {cause}"));
    let reply = reply.inspect_err(report).ok()?;
    let (flags, module) = reply.split_first_chunk()?;
    device.has_writers.store(true, Ordering::Relaxed);
    device.has_listeners.fetch_or(u32::from_ne_bytes(*flags) & wire::HEARS_ABORTS != 0, Ordering::Relaxed);
    Some(wire::words_of(module))
}

fn report_unlowered(device: &Device, cause: &str) {
    device.report_lost(&format!("a module was left as it was, and will print nothing: {cause}"));
}

unsafe extern "system" fn create_module(
    handle: vk::Device,
    info: *const vk::ShaderModuleCreateInfo,
    allocator: Allocator,
    created: *mut vk::ShaderModule,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        let lowered = lower(&device, (*info).p_code.cast(), (*info).code_size);
        let info = lowered.as_ref().map_or(*info, |words| (*info).code(words));
        (device.below.fp_v1_0().create_shader_module)(handle, &info, allocator, created)
    })
}

/// Owns all that the copied create infos of one call point at.
#[derive(Default)]
struct Copies<'a> {
    modules: Vec<(Chain, Vec<u32>)>,
    stages: Vec<Vec<Stage<'a>>>,
    groups: Vec<(Chain, Vec<vk::GraphicsShaderGroupCreateInfoNV<'static>>)>,
}

impl<'a> Copies<'a> {
    unsafe fn stage(&mut self, device: &Device, stage: Stage<'a>) -> Stage<'a> {
        let mut chain = Chain::new(stage.p_next);
        let inline = chain.get::<ModuleInfo>().filter(|_| stage.module == vk::ShaderModule::null());
        let Some(words) = inline.and_then(|inline| lower(device, inline.p_code.cast(), inline.code_size))
        else {
            return stage;
        };
        let Some(inline) = chain.edit::<ModuleInfo>() else {
            report_unlowered(device, "its stage's chain cannot be copied");
            return stage;
        };
        (inline.p_code, inline.code_size) = (words.as_ptr(), size_of_val(&words[..]));
        let p_next = chain.first;
        self.modules.push((chain, words));
        Stage { p_next, ..stage }
    }

    unsafe fn stages(&mut self, device: &Device, first: *const Stage<'a>, count: u32) -> *const Stage<'a> {
        let stages: Vec<Stage> = array(first, count).iter().map(|&stage| self.stage(device, stage)).collect();
        let copy = if stages.is_empty() { first } else { stages.as_ptr() };
        self.stages.push(stages);
        copy
    }
}

impl Copies<'static> {
    /// A graphics pipeline's chain, in which NVIDIA's generated commands keep more stages.
    unsafe fn shader_groups(&mut self, device: &Device, first: *const c_void) -> *const c_void {
        let mut chain = Chain::new(first);
        let Some(listed) = chain.edit::<vk::GraphicsPipelineShaderGroupsCreateInfoNV>() else { return first };
        let mut groups = array(listed.p_groups, listed.group_count).to_vec();
        for group in &mut groups {
            group.p_stages = self.stages(device, group.p_stages, group.stage_count);
        }
        listed.p_groups = groups.as_ptr();
        let copy = chain.first;
        self.groups.push((chain, groups));
        copy
    }
}

unsafe extern "system" fn create_compute(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo,
    allocator: Allocator,
    created: *mut vk::Pipeline,
) -> vk::Result {
    guarded(|| {
        let (device, mut copies, mut infos) =
            (DEVICES.of(handle), Copies::default(), array(infos, count).to_vec());
        for info in &mut infos {
            info.stage = copies.stage(&device, info.stage);
        }
        (device.below.fp_v1_0().create_compute_pipelines)(
            handle,
            cache,
            count,
            infos.as_ptr(),
            allocator,
            created,
        )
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
        let (device, mut copies, mut infos) =
            (DEVICES.of(handle), Copies::default(), array(infos, count).to_vec());
        for info in infos.iter_mut().filter(|info| has_shader_state(info)) {
            info.p_stages = copies.stages(&device, info.p_stages, info.stage_count);
            info.p_next = copies.shader_groups(&device, info.p_next);
        }
        (device.below.fp_v1_0().create_graphics_pipelines)(
            handle,
            cache,
            count,
            infos.as_ptr(),
            allocator,
            created,
        )
    })
}

/// Without it the stages are ignored, and their pointer may be anything.
unsafe fn has_shader_state(info: &vk::GraphicsPipelineCreateInfo) -> bool {
    use vk::GraphicsPipelineLibraryFlagsEXT as Parts;
    if let Some(stated) = chain::find::<vk::GraphicsPipelineLibraryCreateInfoEXT>(info.p_next) {
        return (*stated).flags.intersects(Parts::PRE_RASTERIZATION_SHADERS | Parts::FRAGMENT_SHADER);
    }
    let is_library = match chain::find::<vk::PipelineCreateFlags2CreateInfoKHR>(info.p_next) {
        Some(newer) => (*newer).flags.contains(vk::PipelineCreateFlags2KHR::LIBRARY),
        None => info.flags.contains(vk::PipelineCreateFlags::LIBRARY_KHR),
    };
    let links = chain::find::<vk::PipelineLibraryCreateInfoKHR>(info.p_next);
    !is_library && links.is_none_or(|links| (*links).library_count == 0)
}

unsafe extern "system" fn create_ray_tracing(
    handle: vk::Device,
    deferred: vk::DeferredOperationKHR,
    cache: vk::PipelineCache,
    count: u32,
    originals: *const vk::RayTracingPipelineCreateInfoKHR,
    allocator: Allocator,
    created: *mut vk::Pipeline,
) -> vk::Result {
    guarded(|| {
        let (device, mut copies, mut infos) =
            (DEVICES.of(handle), Copies::default(), array(originals, count).to_vec());
        for info in &mut infos {
            info.p_stages = copies.stages(&device, info.p_stages, info.stage_count);
        }
        let create: vk::PFN_vkCreateRayTracingPipelinesKHR = device.hooked(c"vkCreateRayTracingPipelinesKHR");
        if copies.modules.is_empty() {
            return create(handle, deferred, cache, count, originals, allocator, created);
        }
        // The copies end with this call, so the work cannot be deferred.
        let now = vk::DeferredOperationKHR::null();
        match create(handle, now, cache, count, infos.as_ptr(), allocator, created) {
            vk::Result::SUCCESS if deferred != now => vk::Result::OPERATION_NOT_DEFERRED_KHR,
            result => result,
        }
    })
}

unsafe extern "system" fn create_ray_tracing_nv(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::RayTracingPipelineCreateInfoNV,
    allocator: Allocator,
    created: *mut vk::Pipeline,
) -> vk::Result {
    guarded(|| {
        let (device, mut copies, mut infos) =
            (DEVICES.of(handle), Copies::default(), array(infos, count).to_vec());
        for info in &mut infos {
            info.p_stages = copies.stages(&device, info.p_stages, info.stage_count);
        }
        let create: vk::PFN_vkCreateRayTracingPipelinesNV = device.hooked(c"vkCreateRayTracingPipelinesNV");
        create(handle, cache, count, infos.as_ptr(), allocator, created)
    })
}
