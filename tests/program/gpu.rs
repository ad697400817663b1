//! An instance and its device, with no feature that was not wished for.

use std::ffi::{CStr, CString};
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use ash::prelude::VkResult;
use ash::{ext, khr, vk};

use crate::shaders::Way;

const BUFFER_BYTES: u64 = 4096;
pub const PUSHED: vk::PushConstantRange =
    vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::ALL, offset: 0, size: 16 };

#[derive(Clone, Default)]
pub struct Wishes {
    /// Of the Vulkan version.
    pub minor: u32,
    pub way: Way,
    /// Of the storage buffer, if more than the usual.
    pub buffer_bytes: u64,
    /// `mesh`, `rays`, `patches`, `memory-model`, `names`, `headless`, `recent` (some features of 1.2 and 1.3),
    /// `group` (of the device twice, for the fault layer), `read-only` (which has timeline semaphores), or the
    /// name of an extension or a layer.
    pub extras: Vec<String>,
}

impl Wishes {
    fn has(&self, extra: &str) -> bool {
        self.extras.iter().any(|wished| wished == extra)
    }

    fn names(&self, of_layers: bool) -> Vec<CString> {
        let is_named =
            |extra: &&String| extra.starts_with("VK_") && extra.starts_with("VK_LAYER_") == of_layers;
        self.extras.iter().filter(is_named).map(|name| CString::new(name.as_str()).unwrap()).collect()
    }
}

/// Each one costs a GPU time to open.
const MOST_QUEUES: u32 = 2;
/// NVIDIA's driver crashes if two threads open or close at once.
static OPENING_OR_CLOSING: Mutex<()> = Mutex::new(());

type Destructor = Box<dyn FnOnce(&ash::Device) + Send>;

pub struct Gpu {
    pub device: ash::Device,
    pub instance: ash::Instance,
    pub loader: ash::Entry,
    pub physical: vk::PhysicalDevice,
    pub way: Way,
    /// Of the first family, and used in turn.
    queues: Vec<Mutex<vk::Queue>>,
    submissions: AtomicUsize,
    /// A timeline that some work waits for, until the next wait for a fence signals it.
    pub gate: Mutex<Option<vk::Semaphore>>,
    pub set_layout: vk::DescriptorSetLayout,
    pub layout: vk::PipelineLayout,
    set: vk::DescriptorSet,
    words: &'static [AtomicU32],
    destructors: Mutex<Vec<Destructor>>,
}

pub struct Buffer {
    pub raw: vk::Buffer,
    pub mapped: *mut u8,
}

impl Gpu {
    pub unsafe fn open(wishes: &Wishes) -> VkResult<Self> {
        let turn = OPENING_OR_CLOSING.lock().unwrap();
        let loader = ash::Entry::load().expect("there is a Vulkan loader");
        let application =
            vk::ApplicationInfo::default().api_version(vk::make_api_version(0, 1, wishes.minor, 0));
        let layers = wishes.names(true);
        let layers: Vec<_> = layers.iter().map(|name| name.as_ptr()).collect();
        let info =
            vk::InstanceCreateInfo::default().application_info(&application).enabled_layer_names(&layers);
        let mut extensions = Vec::new();
        if wishes.has("names") {
            extensions.push(ext::debug_utils::NAME.as_ptr());
        }
        if wishes.has("headless") {
            extensions.extend([khr::surface::NAME, ext::headless_surface::NAME].map(CStr::as_ptr));
        }
        let instance = loader.create_instance(&info.enabled_extension_names(&extensions), None)?;
        let physical = instance.enumerate_physical_devices()?[0];
        let queue_count =
            instance.get_physical_device_queue_family_properties(physical)[0].queue_count.min(MOST_QUEUES);
        let device = create_device(&instance, physical, queue_count, wishes)
            .inspect_err(|_| instance.destroy_instance(None))?;
        drop(turn);
        let mut gpu = Self {
            queues: (0..queue_count).map(|index| Mutex::new(device.get_device_queue(0, index))).collect(),
            device,
            instance,
            loader,
            physical,
            way: wishes.way,
            submissions: AtomicUsize::new(0),
            gate: Mutex::default(),
            set_layout: Default::default(),
            layout: Default::default(),
            set: Default::default(),
            words: &[],
            destructors: Mutex::default(),
        };
        gpu.make_bindings(wishes.buffer_bytes.max(BUFFER_BYTES))?;
        Ok(gpu)
    }

    unsafe fn make_bindings(&mut self, bytes: u64) -> VkResult<()> {
        let (device, ty) = (&self.device, vk::DescriptorType::STORAGE_BUFFER);
        let binding = [vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(ty)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::ALL)];
        let set_layouts = [device.create_descriptor_set_layout(
            &vk::DescriptorSetLayoutCreateInfo::default().bindings(&binding),
            None,
        )?];
        let info =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&[PUSHED]);
        let layout = device.create_pipeline_layout(&info, None)?;
        let sizes = [vk::DescriptorPoolSize { ty, descriptor_count: 1 }];
        let pool = device.create_descriptor_pool(
            &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
            None,
        )?;
        self.at_the_end(move |device| {
            device.destroy_descriptor_pool(pool, None);
            device.destroy_pipeline_layout(layout, None);
            device.destroy_descriptor_set_layout(set_layouts[0], None);
        });
        let set = device.allocate_descriptor_sets(
            &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&set_layouts),
        )?[0];

        let buffer = self.buffer(bytes, vk::BufferUsageFlags::STORAGE_BUFFER)?;
        let whole = [vk::DescriptorBufferInfo { buffer: buffer.raw, offset: 0, range: bytes }];
        device.update_descriptor_sets(
            &[vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(ty).buffer_info(&whole)],
            &[],
        );
        self.words = std::slice::from_raw_parts(buffer.mapped.cast(), bytes as usize / size_of::<u32>());
        (self.set_layout, self.layout, self.set) = (set_layouts[0], layout, set);
        Ok(())
    }

    /// Cleared and mapped.
    pub unsafe fn buffer(&self, size: u64, usage: vk::BufferUsageFlags) -> VkResult<Buffer> {
        let (raw, memory) = self.bound_buffer(size, usage)?;
        self.at_the_end(move |device| {
            device.destroy_buffer(raw, None);
            device.free_memory(memory, None);
        });
        let mapped = self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<u8>();
        mapped.write_bytes(0, size as usize);
        Ok(Buffer { raw, mapped })
    }

    /// The caller destroys both.
    pub unsafe fn bound_buffer(
        &self,
        size: u64,
        usage: vk::BufferUsageFlags,
    ) -> VkResult<(vk::Buffer, vk::DeviceMemory)> {
        let device = &self.device;
        let raw = device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None)?;
        let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let types = self.instance.get_physical_device_memory_properties(self.physical).memory_types;
        let index =
            types.iter().position(|ty| ty.property_flags.contains(mappable)).expect("Vulkan promises one");
        let mut info = vk::MemoryAllocateInfo::default()
            .allocation_size(device.get_buffer_memory_requirements(raw).size)
            .memory_type_index(index as u32);
        let mut addressable =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        if usage.contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS) {
            info = info.push_next(&mut addressable);
        }
        let memory = device.allocate_memory(&info, None)?;
        device.bind_buffer_memory(raw, memory, 0).map(|()| (raw, memory))
    }

    pub unsafe fn buffer_of<T>(&self, values: &[T], usage: vk::BufferUsageFlags) -> VkResult<vk::Buffer> {
        let buffer = self.buffer(size_of_val(values) as u64, usage)?;
        buffer.mapped.copy_from(values.as_ptr().cast(), size_of_val(values));
        Ok(buffer.raw)
    }

    pub unsafe fn address(&self, buffer: vk::Buffer) -> u64 {
        self.device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer))
    }

    /// Destructors run last first, before the device is destroyed.
    pub fn at_the_end(&self, destructor: impl FnOnce(&ash::Device) + Send + 'static) {
        self.destructors.lock().unwrap().push(Box::new(destructor));
    }

    /// Also of the one format that devices differ in.
    pub unsafe fn has(&self, extension: &str) -> bool {
        if extension == "D24_UNORM_S8_UINT" {
            let format = self
                .instance
                .get_physical_device_format_properties(self.physical, vk::Format::D24_UNORM_S8_UINT);
            return format.optimal_tiling_features.contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT);
        }
        let name = CString::new(extension).unwrap();
        let of_instances = self.loader.enumerate_instance_extension_properties(None).unwrap_or_default();
        lists(&self.instance, self.physical, &name)
            || of_instances.iter().any(|one| one.extension_name_as_c_str() == Ok(&name))
    }

    pub fn words(&self, count: u32) -> Vec<u32> {
        self.words[..count as usize].iter().map(|word| word.load(Ordering::Acquire)).collect()
    }

    /// Waits, with no Vulkan call, until a running shader has made a word nonzero.
    pub fn wait_for_word(&self, index: u32) {
        while self.words[index as usize].load(Ordering::Acquire) == 0 {
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// A command buffer that may be recorded again.
    pub unsafe fn commands(&self) -> VkResult<vk::CommandBuffer> {
        self.commands_at(vk::CommandBufferLevel::PRIMARY)
    }

    pub unsafe fn secondary(
        &self,
        inherited: &vk::CommandBufferInheritanceInfo,
        usage: vk::CommandBufferUsageFlags,
        body: impl FnOnce(vk::CommandBuffer),
    ) -> VkResult<vk::CommandBuffer> {
        let commands = self.commands_at(vk::CommandBufferLevel::SECONDARY)?;
        let info = vk::CommandBufferBeginInfo::default().flags(usage).inheritance_info(inherited);
        self.device.begin_command_buffer(commands, &info)?;
        body(commands);
        self.device.end_command_buffer(commands).map(|()| commands)
    }

    unsafe fn commands_at(&self, level: vk::CommandBufferLevel) -> VkResult<vk::CommandBuffer> {
        let info =
            vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        let pool = self.device.create_command_pool(&info, None)?;
        self.at_the_end(move |device| device.destroy_command_pool(pool, None));
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(pool).level(level).command_buffer_count(1);
        Ok(self.device.allocate_command_buffers(&info)?[0])
    }

    pub unsafe fn fence(&self) -> VkResult<vk::Fence> {
        let fence = self.device.create_fence(&Default::default(), None)?;
        self.at_the_end(move |device| device.destroy_fence(fence, None));
        Ok(fence)
    }

    pub unsafe fn record(&self, commands: vk::CommandBuffer, body: impl FnOnce()) -> VkResult<()> {
        self.device.begin_command_buffer(commands, &Default::default())?;
        body();
        self.barrier(commands, vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ);
        self.device.end_command_buffer(commands)
    }

    pub unsafe fn barrier(
        &self,
        commands: vk::CommandBuffer,
        before: vk::PipelineStageFlags,
        access: vk::AccessFlags,
    ) {
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(access);
        self.device.cmd_pipeline_barrier(
            commands,
            vk::PipelineStageFlags::ALL_COMMANDS,
            before,
            Default::default(),
            &[memory],
            &[],
            &[],
        );
    }

    /// All that follows waits for all that came before.
    pub unsafe fn finish_writes(&self, commands: vk::CommandBuffer) {
        let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        self.barrier(commands, vk::PipelineStageFlags::ALL_COMMANDS, access);
    }

    /// Gives shaders their buffer and their push constants.
    pub unsafe fn feed(&self, commands: vk::CommandBuffer, point: vk::PipelineBindPoint, pushed: &[u32]) {
        self.device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &[self.set], &[]);
        self.device.cmd_push_constants(
            commands,
            self.layout,
            PUSHED.stage_flags,
            0,
            bytemuck::cast_slice(pushed),
        );
    }

    pub fn next_queue(&self) -> MutexGuard<'_, vk::Queue> {
        let turn = self.submissions.fetch_add(1, Ordering::Relaxed);
        self.queues[turn % self.queues.len()].lock().unwrap()
    }

    pub unsafe fn submit(&self, info: vk::SubmitInfo, fence: vk::Fence) -> VkResult<()> {
        let queue = self.next_queue();
        self.device.queue_submit(*queue, &[info], fence)
    }

    /// Records and submits, and gives the fence to wait for.
    pub unsafe fn start(&self, body: impl FnOnce(vk::CommandBuffer)) -> VkResult<vk::Fence> {
        let (commands, fence) = (self.commands()?, self.fence()?);
        self.record(commands, || body(commands))?;
        self.submit(vk::SubmitInfo::default().command_buffers(&[commands]), fence)?;
        Ok(fence)
    }

    pub unsafe fn wait(&self, fence: vk::Fence) -> VkResult<()> {
        if let Some(gate) = self.gate.lock().unwrap().take() {
            self.device.signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(gate).value(1))?;
        }
        self.device.wait_for_fences(&[fence], true, u64::MAX)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        let _turn = OPENING_OR_CLOSING.lock().unwrap();
        // SAFETY: the device is idle or lost, and objects go before those that they were made from.
        unsafe {
            _ = self.device.device_wait_idle();
            self.destructors.get_mut().unwrap().drain(..).rev().for_each(|destroy| destroy(&self.device));
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

unsafe fn lists(instance: &ash::Instance, physical: vk::PhysicalDevice, extension: &CStr) -> bool {
    let listed = instance.enumerate_device_extension_properties(physical).unwrap_or_default();
    listed.iter().any(|one| one.extension_name_as_c_str() == Ok(extension))
}

/// Features that a C program would make `static const`.
struct Constant<T>(T);
// SAFETY: nothing writes to it.
unsafe impl<T> Sync for Constant<T> {}

// SAFETY: every member may be zero.
static LAST: Constant<vk::PhysicalDeviceVulkan12Features> = Constant(vk::PhysicalDeviceVulkan12Features {
    s_type: vk::StructureType::PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
    timeline_semaphore: vk::TRUE,
    ..unsafe { std::mem::zeroed() }
});
// SAFETY: as above.
static READ_ONLY: Constant<vk::PhysicalDeviceFeatures2> = Constant(vk::PhysicalDeviceFeatures2 {
    s_type: vk::StructureType::PHYSICAL_DEVICE_FEATURES_2,
    p_next: (&raw const LAST.0).cast_mut().cast(),
    ..unsafe { std::mem::zeroed() }
});

unsafe fn create_device(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    queue_count: u32,
    wishes: &Wishes,
) -> VkResult<ash::Device> {
    let wants = |extra: &str| wishes.has(extra);
    let priorities = vec![1.0; queue_count as usize];
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&priorities)];
    let mut info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);

    let named = wishes.names(false);
    let mut extensions: Vec<&CStr> = named.iter().map(CString::as_c_str).collect();
    extensions.extend(
        [khr::shader_non_semantic_info::NAME].into_iter().filter(|name| lists(instance, physical, name)),
    );

    let mut libraries =
        vk::PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT::default().graphics_pipeline_library(true);
    let mut objects = vk::PhysicalDeviceShaderObjectFeaturesEXT::default().shader_object(true);
    let mut rendering = vk::PhysicalDeviceDynamicRenderingFeatures::default().dynamic_rendering(true);
    match wishes.way {
        Way::Module => {}
        // The feature of libraries is also the oldest that allows a module to be inline.
        Way::Inline | Way::Library => {
            extensions.extend([khr::pipeline_library::NAME, ext::graphics_pipeline_library::NAME]);
            info = info.push_next(&mut libraries);
        }
        Way::Object | Way::Binary => {
            extensions.push(ext::shader_object::NAME);
            info = info.push_next(&mut objects).push_next(&mut rendering);
        }
    }
    let mut meshes = vk::PhysicalDeviceMeshShaderFeaturesEXT::default().mesh_shader(true).task_shader(true);
    let mut local_size_ids = vk::PhysicalDeviceMaintenance4Features::default().maintenance4(true);
    if wants("mesh") {
        extensions.push(ext::mesh_shader::NAME);
        info = info.push_next(&mut meshes).push_next(&mut local_size_ids);
    }
    let mut rays = vk::PhysicalDeviceRayTracingPipelineFeaturesKHR::default().ray_tracing_pipeline(true);
    let mut scenes =
        vk::PhysicalDeviceAccelerationStructureFeaturesKHR::default().acceleration_structure(true);
    let mut addresses = vk::PhysicalDeviceBufferDeviceAddressFeatures::default().buffer_device_address(true);
    if wants("rays") {
        extensions.extend([
            khr::ray_tracing_pipeline::NAME,
            khr::acceleration_structure::NAME,
            khr::deferred_host_operations::NAME,
        ]);
        info = info.push_next(&mut rays).push_next(&mut scenes).push_next(&mut addresses);
    }
    let mut features_of_1_2 =
        vk::PhysicalDeviceVulkan12Features::default().buffer_device_address(true).timeline_semaphore(true);
    let mut features_of_1_3 =
        vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true).subgroup_size_control(true);
    if wants("recent") {
        info = info.push_next(&mut features_of_1_2).push_next(&mut features_of_1_3);
    }
    if wants("headless") {
        extensions.push(khr::swapchain::NAME);
    }
    let patches = vk::PhysicalDeviceFeatures::default().tessellation_shader(true).geometry_shader(true);
    if wants("patches") {
        info = info.enabled_features(&patches);
    }
    let mut model = vk::PhysicalDeviceVulkanMemoryModelFeatures::default().vulkan_memory_model(true);
    if wants("memory-model") {
        info = info.push_next(&mut model);
    }
    let twice = [physical; 2];
    let mut group = vk::DeviceGroupDeviceCreateInfo::default().physical_devices(&twice);
    if wants("group") {
        info = info.push_next(&mut group);
    }
    if wants("read-only") {
        info.p_next = (&raw const READ_ONLY.0).cast();
    }
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    instance.create_device(physical, &info.enabled_extension_names(&names), None)
}
