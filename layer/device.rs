//! Devices: how one is made with a ring, and which of its commands the layer stands in for.

use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use ash::{khr, vk};

use crate::capture::bindings::{self, Bindings};
use crate::capture::resource_hooks;
use crate::capture::resources::Resources;
use crate::command_word::{self, CommandWord};
use crate::copier::Copier;
use crate::enable::{Physical, Request};
use crate::instance::{INSTANCES, Instance};
use crate::kept::{self, Kept};
use crate::loader::{self, Owners};
use crate::loss::Loss;
use crate::memory::Maker;
use crate::modules::{self, Module};
use crate::objects::Objects;
use crate::parent::{self, Reporter};
use crate::pipelines::{self, Pipeline, shader_objects};
use crate::recording::{self, CommandBuffers};
use crate::render_passes::{self, RenderPass};
use crate::ring::Ring;
use crate::submit::Submissions;
use crate::templates::{self, Template};
use crate::timelines::Timelines;
use crate::wire::{Counter, DeviceFacts, Duties, OnAbort};
use crate::{Hook, array, as_function, calls, fault, guard, guarded, names, newer, queue, timelines};

pub static DEVICES: Owners<Device> = Owners::new();

/// The core commands that the layer calls which were once an extension's.
const PROMOTED: [(&CStr, &CStr); 13] = [
    (c"vkBindBufferMemory2", khr::bind_memory2::NAME),
    (c"vkBindImageMemory2", khr::bind_memory2::NAME),
    (c"vkCmdEndRendering", khr::dynamic_rendering::NAME),
    (c"vkCreateDescriptorUpdateTemplate", khr::descriptor_update_template::NAME),
    (c"vkCreateRenderPass2", khr::create_renderpass2::NAME),
    (c"vkGetBufferDeviceAddress", khr::buffer_device_address::NAME),
    (c"vkGetDeviceBufferMemoryRequirements", khr::maintenance4::NAME),
    (c"vkGetDeviceImageMemoryRequirements", khr::maintenance4::NAME),
    (c"vkGetSemaphoreCounterValue", khr::timeline_semaphore::NAME),
    (c"vkQueueSubmit2", khr::synchronization2::NAME),
    (c"vkSignalSemaphore", khr::timeline_semaphore::NAME),
    (c"vkUpdateDescriptorSetWithTemplate", khr::descriptor_update_template::NAME),
    (c"vkWaitSemaphores", khr::timeline_semaphore::NAME),
];

pub struct Device {
    /// A core command that the device has only from an extension is here under its core name.
    pub below: ash::Device,
    pub calls: calls::Below,
    get_below: vk::PFN_vkGetDeviceProcAddr,
    instance: Arc<Instance>,
    pub physical: Physical,
    /// Those of its queues, and the flags of each of the physical device's.
    families: Vec<u32>,
    family_flags: Vec<vk::QueueFlags>,
    has_several_queues: bool,
    is_device_group: bool,
    /// None if it could be given none.
    pub ring: Option<Ring>,
    pub target: DeviceFacts,
    pub is_cpu: bool,
    pub command_word: Option<CommandWord>,
    /// The first `vkCmd` function that it has which is newer than the layer. A recording may lack calls to it.
    pub unknown_call: OnceLock<String>,
    /// Whether any module has been lowered, any reads the abort flag, and any asks for its command.
    pub has_writers: AtomicBool,
    pub has_listeners: AtomicBool,
    pub has_askers: AtomicBool,
    pub has_swapchain: AtomicBool,
    pub loss: Loss,
    pub timelines: Timelines,
    pub stamp: shader_objects::Stamp,

    pub modules: Objects<vk::ShaderModule, Module>,
    pub pipelines: Objects<vk::Pipeline, Pipeline>,
    pub shaders: Objects<vk::ShaderEXT, Pipeline>,
    pub render_passes: Objects<vk::RenderPass, RenderPass>,
    pub templates: Objects<vk::DescriptorUpdateTemplate, Template>,
    pub kept: Kept,
    pub command_buffers: CommandBuffers,
    pub submissions: Submissions,
    pub resources: Resources,
    pub bindings: Bindings,
}

impl Device {
    pub unsafe fn function(&self, name: &CStr) -> vk::PFN_vkVoidFunction {
        let below = (self.get_below)(self.below.handle(), name.as_ptr());
        let own = hook(name, below.is_some(), Some(self));
        if below.is_some() && own.is_none() && name.to_bytes().starts_with(b"vkCmd") {
            _ = self.unknown_call.set(name.to_string_lossy().into_owned());
        }
        own.filter(|_| self.instance.reporter.is_some()).map_or(below, as_function)
    }

    /// A command of an extension, as the function pointer type `F`. None if the layer below lacks it.
    pub unsafe fn command<F>(&self, name: &CStr) -> Option<F> {
        // Those of an instance's extension may be known only to the instance.
        let of_instance =
            || self.instance.function_below(name).filter(|_| name.to_string_lossy().contains("DebugUtils"));
        (self.get_below)(self.below.handle(), name.as_ptr())
            .or_else(of_instance)
            .map(|function| std::mem::transmute_copy(&function))
    }

    /// As [`Self::command`], for a hook, which is handed out only if the command is there.
    pub unsafe fn hooked<F>(&self, name: &CStr) -> F {
        self.command(name).expect("the layer below has the command")
    }

    /// Says why some messages will never be printed, which fails the run.
    pub fn report_lost(&self, cause: &str) {
        self.instance.reporter.iter().for_each(|reporter| reporter.report(cause));
    }

    pub fn copier(&self) -> Option<&Copier> {
        self.ring.as_ref()?.copier.as_ref()
    }

    pub fn on_abort(&self) -> Option<OnAbort> {
        self.ring.as_ref().map(|ring| ring.on_abort)
    }

    fn duties(&self) -> Duties {
        self.ring.as_ref().map(|ring| ring.duties).unwrap_or_default()
    }

    /// Whether the parent is to hear of every command.
    pub fn describes_all(&self) -> bool {
        self.duties().describes_all || self.chooses()
    }

    /// Whether the parent chooses which commands run lowered modules. With no extension, nothing has a name.
    pub fn chooses(&self) -> bool {
        self.duties().chooses || (self.duties().chooses_by_name && self.instance.has_names)
    }

    /// Whether a module may go to the driver as it is, until a chosen command runs it.
    pub fn can_defer(&self) -> bool {
        self.chooses() && self.command_word.is_some()
    }

    pub fn captures(&self) -> bool {
        self.duties().captures
    }

    /// Whether captures must be kept apart from the work of other queues.
    pub fn orders_queues(&self) -> bool {
        self.captures() && self.has_several_queues
    }

    pub fn follows_timelines(&self) -> bool {
        self.orders_queues() || self.on_abort() == Some(OnAbort::LoseDevice)
    }

    pub fn lists_buffers(&self) -> bool {
        self.duties().lists_buffers
    }

    /// Whether anything may need to know which command is which.
    pub fn follows_commands(&self) -> bool {
        self.describes_all() || self.has_askers.load(Ordering::Relaxed)
    }

    pub fn count(&self, counter: Counter, amount: u64) -> u64 {
        self.instance.reporter.as_ref().map_or(0, |reporter| reporter.count(counter, amount))
    }

    /// None while the program has no way to end one.
    pub fn frame(&self) -> Option<u64> {
        Some(self.count(Counter::Frames, 0))
            .filter(|&frame| frame > 0 || self.has_swapchain.load(Ordering::Relaxed))
    }

    pub fn runs_shaders_on(&self, family: u32) -> bool {
        let for_shaders = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        self.family_flags.get(family as usize).is_some_and(|flags| flags.intersects(for_shaders))
    }

    pub unsafe fn surface_uses(&self, surface: vk::SurfaceKHR) -> vk::ImageUsageFlags {
        let get = self.instance.function_below(c"vkGetPhysicalDeviceSurfaceCapabilitiesKHR");
        let get: Option<vk::PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR> = std::mem::transmute(get);
        let mut capabilities = vk::SurfaceCapabilitiesKHR::default();
        get.inspect(|get| _ = get(self.physical.handle, surface, &mut capabilities));
        capabilities.supported_usage_flags
    }

    pub fn maker(&self) -> Maker<'_> {
        let Self { below: device, get_below, physical, families, is_device_group, .. } = self;
        Maker { device, get_below: *get_below, physical, families, is_device_group: *is_device_group }
    }

    /// All that the layer has made or kept, for a device that is about to be destroyed.
    unsafe fn release(&self) {
        self.submissions.destroy(self);
        self.command_buffers.free_all();
        drop((self.pipelines.take_all(), self.shaders.take_all(), self.render_passes.take_all()));
        self.command_word.iter().for_each(|word| word.destroy(&self.below));
        self.ring.iter().for_each(|ring| ring.close(&self.below));
    }
}

/// The layer's stand-in for a command, if it needs one. With no device, for any device.
pub fn hook(name: &CStr, is_below: bool, device: Option<&Device>) -> Option<Hook> {
    // A command of an extension that became core shares the core command's hook.
    let core_name = name.to_bytes().strip_suffix(b"KHR").unwrap_or(name.to_bytes());
    let stand_in = || {
        let for_any = [
            command_word::hook,
            modules::hook,
            names::hook,
            pipelines::create::hook,
            queue::hook,
            recording::hook,
            render_passes::hook,
            shader_objects::hook,
            templates::hook,
        ];
        let for_some = [bindings::hook, resource_hooks::hook, timelines::hook];
        calls::hook(name.to_bytes())
            .or_else(|| kept::hook(name))
            .or_else(|| for_any.iter().find_map(|find| find(core_name)))
            .or_else(|| for_some.iter().find_map(|find| find(core_name, device)))
    };
    fault::hook(name.to_bytes()).or_else(|| stand_in().filter(|_| is_below))
}

pub unsafe extern "system" fn create(
    handle: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::Device,
) -> vk::Result {
    guarded(|| {
        let instance = INSTANCES.of(handle);
        let link = loader::take_link((*info).p_next, vk::StructureType::LOADER_DEVICE_CREATE_INFO);
        let link = link.expect("the loader gives a link");
        let get_below = link.device_proc.expect("a device's link has it");
        let create = (link.instance_proc)(instance.below.handle(), c"vkCreateDevice".as_ptr());
        let create: vk::PFN_vkCreateDevice = std::mem::transmute(create.expect("every layer has it"));

        let physical = Physical::new(&instance, handle);
        let mut request = Request::new(*info, &physical);
        let can_have_ring =
            instance.reporter.as_ref().map(|reporter| (request.add_ring(&instance, &physical), reporter));
        let result = parent::while_busy(|| create(handle, &request.info(), allocator, created));
        if result != vk::Result::SUCCESS {
            return result;
        }
        let below = load(get_below, *created, &request);
        let (families, is_device_group) = (queue_families(&*info), request.is_device_group());
        let maker =
            Maker { device: &below, get_below, physical: &physical, families: &families, is_device_group };
        let ring = can_have_ring.and_then(|(allowed, reporter)| open_ring(allowed, &maker, reporter));
        let command_word = ring.as_ref().and_then(|_| CommandWord::new(&below, &physical, &request));
        let of_families = instance.below.get_physical_device_queue_family_properties(handle);
        let (has_writers, has_listeners, has_askers, has_swapchain, unknown_call, loss) = Default::default();
        let (modules, pipelines, shaders, render_passes, templates, kept) = Default::default();
        let (command_buffers, submissions, resources, bindings) = Default::default();
        let device = Device {
            target: target(&physical, &request, ring.as_ref(), command_word.as_ref()),
            is_cpu: physical.properties.device_type == vk::PhysicalDeviceType::CPU,
            family_flags: of_families.iter().map(|family| family.queue_flags).collect(),
            has_several_queues: queues_of(&*info).iter().map(|family| family.queue_count).sum::<u32>() > 1,
            calls: calls::Below::new(),
            stamp: shader_objects::Stamp::new(),
            instance: instance.clone(),
            below,
            get_below,
            physical,
            families,
            is_device_group,
            ring,
            command_word,
            unknown_call,
            has_writers,
            has_listeners,
            has_askers,
            has_swapchain,
            loss,
            timelines: Timelines::default(),
            modules,
            pipelines,
            shaders,
            render_passes,
            templates,
            kept,
            command_buffers,
            submissions,
            resources,
            bindings,
        };
        DEVICES.insert(*created, device);
        result
    })
}

/// Reports it if there can be none.
unsafe fn open_ring(allowed: Result<(), &str>, maker: &Maker, reporter: &Arc<Reporter>) -> Option<Ring> {
    let opened = allowed.map_err(str::to_owned).and_then(|()| Ring::open(maker, reporter.clone()));
    let report = |cause: &String| {
        reporter.report(&format!("shaders on {} cannot print: {cause}", maker.physical.name()))
    };
    opened.inspect_err(report).ok()
}

/// A layer below may give a function for a name that the device lacks, so only a sure one is asked for.
unsafe fn load(get_below: vk::PFN_vkGetDeviceProcAddr, device: vk::Device, request: &Request) -> ash::Device {
    let find = |name: &CStr| {
        let is_of_extension =
            PROMOTED.iter().any(|&(command, from)| command == name && request.has_extension(from));
        let name = [name.to_bytes(), if is_of_extension { b"KHR\0" } else { b"\0" }].concat();
        get_below(device, name.as_ptr().cast()).map_or(std::ptr::null(), |function| function as *const c_void)
    };
    ash::Device::load_with(find, device)
}

unsafe fn queues_of<'a>(info: &vk::DeviceCreateInfo<'a>) -> &'a [vk::DeviceQueueCreateInfo<'a>] {
    array(info.p_queue_create_infos, info.queue_create_info_count)
}

unsafe fn queue_families(info: &vk::DeviceCreateInfo) -> Vec<u32> {
    let mut families: Vec<u32> = queues_of(info).iter().map(|queue| queue.queue_family_index).collect();
    families.sort_unstable();
    families.dedup();
    families
}

unsafe fn target(
    physical: &Physical,
    request: &Request,
    ring: Option<&Ring>,
    word: Option<&CommandWord>,
) -> DeviceFacts {
    DeviceFacts {
        address: ring.map_or(0, Ring::address),
        shared_memory_limit: physical.properties.limits.max_compute_shared_memory_size,
        has_vertex_stores: physical.features.vertex_pipeline_stores_and_atomics != vk::FALSE,
        has_fragment_stores: physical.features.fragment_stores_and_atomics != vk::FALSE,
        has_device_scope: request.has_device_scope,
        ballot_stages: physical.ballot_stages.as_raw(),
        core_features: request.core_features(),
        has_aborts: physical.has(newer::SHADER_ABORT),
        command_word: word.map(CommandWord::offset),
        can_defer: false,
        driver_id: physical.driver.driver_id.as_raw(),
        driver_info: std::array::from_fn(|index| physical.driver.driver_info[index].to_ne_bytes()[0]),
    }
}

pub unsafe extern "system" fn destroy(handle: vk::Device, allocator: *const vk::AllocationCallbacks) {
    guard((), || {
        let Some(device) = DEVICES.remove(handle) else { return };
        device.release();
        parent::while_busy(|| (device.below.fp_v1_0().destroy_device)(handle, allocator));
    })
}
