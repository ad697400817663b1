//! A logical device, and the owner type for the objects made on it.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use ash::vk;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::enable::Enabled;
use super::features::Chain;
use super::lifecycle::one_at_a_time;
use super::{Adapter, Doing};
use crate::Result;
use crate::diagnostic::error;

pub struct Context {
    pub adapter: Adapter,
    pub enabled: Enabled,
    pub(super) device: ash::Device,
    pub(super) queue: vk::Queue,
    pub(super) queue_family: u32,
    allocator: ManuallyDrop<Mutex<Allocator>>,
    abandoned: AtomicBool,
    longest_wait: Mutex<Duration>,
    /// By memory type, once that has been tried.
    pub(super) has_atomics: [OnceLock<bool>; vk::MAX_MEMORY_TYPES],
}

impl Context {
    pub fn new(adapter: &Adapter, enabled: Enabled) -> Result<Arc<Self>> {
        let queue_family =
            enabled.queue_family.ok_or_else(|| error!(Device, "{} has no compute queue", adapter.name))?;
        let mut chain = Chain::new(|group| enabled.features.iter().any(|feature| feature.group == group));
        for &feature in &enabled.features {
            chain.flag(feature).into_iter().for_each(|flag| *flag = vk::TRUE);
        }
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
        let extensions: Vec<_> = enabled.extensions.iter().map(|name| name.as_ptr()).collect();
        let mut info =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
        info.p_next = chain.link().cast();
        // SAFETY: the create info and its chain live through the call, and name only what the device has.
        let device =
            one_at_a_time(|| unsafe { adapter.instance.raw.create_device(adapter.raw, &info, None) })
                .doing("open the device")?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: adapter.instance.raw.clone(),
            device: device.clone(),
            physical_device: adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: true,
            allocation_sizes: gpu_allocator::AllocationSizes::new(4 << 20, 4 << 20)
                .with_max_device_memblock_size(64 << 20),
        });
        let allocator = allocator.map_err(|cause| {
            // SAFETY: nothing has been made on the device.
            one_at_a_time(|| unsafe { device.destroy_device(None) });
            error!(Device, "cannot use the device's memory: {cause}")
        })?;
        Ok(Arc::new(Self {
            adapter: adapter.clone(),
            enabled,
            // SAFETY: the device was created with this queue.
            queue: unsafe { device.get_device_queue(queue_family, 0) },
            queue_family,
            device,
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            abandoned: AtomicBool::new(false),
            longest_wait: Mutex::default(),
            has_atomics: Default::default(),
        }))
    }

    pub(super) fn allocator(&self) -> MutexGuard<'_, Allocator> {
        self.allocator.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Leaks the device and all on it, because work that may never end is using them.
    pub(super) fn abandon(self: &Arc<Self>) {
        self.abandoned.store(true, Ordering::Relaxed);
        std::mem::forget(self.clone());
    }

    pub(super) fn note_wait(&self, wait: Duration) {
        let mut longest = self.longest_wait.lock().unwrap_or_else(PoisonError::into_inner);
        *longest = wait.max(*longest);
    }

    /// For one submission, since the last call. A reset may show only after the one that caused it.
    pub fn take_longest_wait(&self) -> Duration {
        std::mem::take(&mut self.longest_wait.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn is_abandoned(&self) -> bool {
        self.abandoned.load(Ordering::Relaxed)
    }

    /// Takes ownership of what a `create_*` call on this device returned.
    pub(super) fn own<T: Object>(
        self: &Arc<Self>,
        created: ash::prelude::VkResult<T>,
        action: &str,
    ) -> Result<Owned<T>> {
        Ok(Owned { raw: created.doing(action)?, context: self.clone() })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: every object holds its context, so none is left, and the allocator is not used again.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            one_at_a_time(|| self.device.destroy_device(None));
        }
    }
}

pub trait Object: Copy {
    /// # Safety
    /// The object is of this device, and nothing uses it now or later.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! objects {
    ($($object:ident: $destroy:ident),*) => {
        $(impl Object for vk::$object {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$destroy(self, None) }
            }
        })*
    };
}

objects!(
    Buffer: destroy_buffer, BufferView: destroy_buffer_view, CommandPool: destroy_command_pool,
    DescriptorPool: destroy_descriptor_pool, DescriptorSetLayout: destroy_descriptor_set_layout,
    DeviceMemory: free_memory, Fence: destroy_fence, Framebuffer: destroy_framebuffer, Image: destroy_image,
    ImageView: destroy_image_view, Pipeline: destroy_pipeline, PipelineLayout: destroy_pipeline_layout,
    RenderPass: destroy_render_pass, Sampler: destroy_sampler, ShaderModule: destroy_shader_module
);

pub struct Owned<T: Object> {
    pub raw: T,
    context: Arc<Context>,
}

impl<T: Object> Drop for Owned<T> {
    fn drop(&mut self) {
        if !self.context.is_abandoned() {
            // SAFETY: a dispatch has either ended or abandoned the context before its objects drop.
            unsafe { self.raw.destroy(&self.context.device) };
        }
    }
}
