//! Devices: how one is made with a ring, and which of its commands the layer stands in for.

use std::ffi::{CStr, c_void};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ash::{khr, vk};

use crate::copier::Copier;
use crate::enable::{Physical, Request};
use crate::instance::INSTANCES;
use crate::loader::{self, Owners};
use crate::loss::Loss;
use crate::memory::Maker;
use crate::parent::{self, Reporter};
use crate::ring::Ring;
use crate::wire::{DeviceFacts, OnAbort};
use crate::{
    Hook, array, as_function, commands, fault, guard, guarded, modules, newer, queue, shader_objects,
    timelines,
};

pub static DEVICES: Owners<Device> = Owners::new();

/// The core commands that the layer calls which were once an extension's.
const PROMOTED: [(&CStr, &CStr); 10] = [
    (c"vkCmdBeginRenderPass2", khr::create_renderpass2::NAME),
    (c"vkCmdBeginRendering", khr::dynamic_rendering::NAME),
    (c"vkCmdDispatchBase", khr::device_group::NAME),
    (c"vkCmdEndRenderPass2", khr::create_renderpass2::NAME),
    (c"vkCmdEndRendering", khr::dynamic_rendering::NAME),
    (c"vkGetBufferDeviceAddress", khr::buffer_device_address::NAME),
    (c"vkGetSemaphoreCounterValue", khr::timeline_semaphore::NAME),
    (c"vkQueueSubmit2", khr::synchronization2::NAME),
    (c"vkSignalSemaphore", khr::timeline_semaphore::NAME),
    (c"vkWaitSemaphores", khr::timeline_semaphore::NAME),
];

pub struct Device {
    /// A core command that the device has only from an extension is here under its core name.
    pub below: ash::Device,
    get_below: vk::PFN_vkGetDeviceProcAddr,
    /// None if there was no parent, and the layer is to change nothing.
    reporter: Option<Arc<Reporter>>,
    /// None if it could be given none.
    pub ring: Option<Ring>,
    pub target: DeviceFacts,
    pub is_cpu: bool,
    /// Whether any module has been lowered, and any that reads the abort flag.
    pub has_writers: AtomicBool,
    pub has_listeners: AtomicBool,
    pub loss: Loss,
    pub recording: commands::Recording,
    pub stamp: shader_objects::Stamp,
}

impl Device {
    pub unsafe fn function(&self, name: &CStr) -> vk::PFN_vkVoidFunction {
        let below = (self.get_below)(self.below.handle(), name.as_ptr());
        hook(name, below.is_some(), Some(self)).filter(|_| self.reporter.is_some()).map_or(below, as_function)
    }

    /// A command of an extension, as the function pointer type `F`. None if the layer below lacks it.
    pub unsafe fn command<F>(&self, name: &CStr) -> Option<F> {
        (self.get_below)(self.below.handle(), name.as_ptr())
            .map(|function| std::mem::transmute_copy(&function))
    }

    /// As [`Self::command`], for a hook, which is handed out only if the command is there.
    pub unsafe fn hooked<F>(&self, name: &CStr) -> F {
        self.command(name).expect("the layer below has the command")
    }

    /// Says why some messages will never be printed, which fails the run.
    pub fn report_lost(&self, cause: &str) {
        self.reporter.iter().for_each(|reporter| reporter.report(cause));
    }

    pub fn copier(&self) -> Option<&Copier> {
        self.ring.as_ref()?.copier.as_ref()
    }

    pub fn on_abort(&self) -> Option<OnAbort> {
        self.ring.as_ref().map(|ring| ring.on_abort)
    }
}

/// The layer's stand-in for a command, if it needs one. With no device, for any device.
pub fn hook(name: &CStr, is_below: bool, device: Option<&Device>) -> Option<Hook> {
    // A command of an extension that became core shares the core command's hook.
    let core_name = name.to_bytes().strip_suffix(b"KHR").unwrap_or(name.to_bytes());
    let stand_in = || {
        let finders = [modules::hook, shader_objects::hook, queue::hook];
        finders
            .iter()
            .find_map(|find| find(core_name))
            .or_else(|| commands::hook(core_name, device))
            .or_else(|| timelines::hook(core_name, device))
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
        let (families, is_device_group) = (&queue_families(&*info), request.is_device_group());
        let maker = Maker { device: &below, get_below, physical: &physical, families, is_device_group };
        let ring = can_have_ring.and_then(|(allowed, reporter)| open_ring(allowed, &maker, reporter));
        let device = Device {
            target: target(&physical, &request, ring.as_ref()),
            is_cpu: physical.properties.device_type == vk::PhysicalDeviceType::CPU,
            below,
            get_below,
            reporter: instance.reporter.clone(),
            ring,
            has_writers: AtomicBool::new(false),
            has_listeners: AtomicBool::new(false),
            loss: Loss::default(),
            recording: commands::Recording::default(),
            stamp: shader_objects::Stamp::new(),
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

unsafe fn queue_families(info: &vk::DeviceCreateInfo) -> Vec<u32> {
    let queues = array(info.p_queue_create_infos, info.queue_create_info_count);
    let mut families: Vec<u32> = queues.iter().map(|queue| queue.queue_family_index).collect();
    families.sort_unstable();
    families.dedup();
    families
}

fn target(physical: &Physical, request: &Request, ring: Option<&Ring>) -> DeviceFacts {
    DeviceFacts {
        address: ring.map_or(0, Ring::address),
        shared_memory_limit: physical.properties.limits.max_compute_shared_memory_size,
        has_vertex_stores: physical.features.vertex_pipeline_stores_and_atomics != vk::FALSE,
        has_fragment_stores: physical.features.fragment_stores_and_atomics != vk::FALSE,
        has_device_scope: request.has_device_scope,
        has_aborts: physical.has(newer::SHADER_ABORT),
        driver_id: physical.driver.driver_id.as_raw(),
        driver_info: std::array::from_fn(|index| physical.driver.driver_info[index].to_ne_bytes()[0]),
    }
}

pub unsafe extern "system" fn destroy(handle: vk::Device, allocator: *const vk::AllocationCallbacks) {
    guard((), || {
        let Some(device) = DEVICES.remove(handle) else { return };
        if let Some(ring) = &device.ring {
            ring.close(&device.below);
        }
        parent::while_busy(|| (device.below.fp_v1_0().destroy_device)(handle, allocator));
    })
}
