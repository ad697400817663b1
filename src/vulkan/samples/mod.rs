//! Reads the samples of a multisampled image, which no command copies to a buffer. The layer compiles this too.
//!
//! Each layer is copied to a *stand-in* that a shader can read bit for bit, and goes from there a band of rows at a
//! time. `scripts/sample-shaders` compiles the shaders.

#![allow(unsafe_op_in_unsafe_fn, reason = "every line calls Vulkan, with objects that this module has made")]

use ash::prelude::VkResult;
use ash::vk::{self, CommandBuffer, Format, ImageAspectFlags as Aspects};

use super::texels::{FormatFacts, Level, Texels};

pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;
/// A band has at most so many, unless one row has more.
const BAND_BYTES: u64 = 16 << 20;
/// As in `read.comp` and `correct.comp`.
const WORKGROUP_BYTES: u64 = 128 * 4;
const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::ALL;

type Destructor = Box<dyn FnOnce(&ash::Device) + Send + Sync>;

/// An image like one layer of another, with a buffer for some bands of it.
pub struct StandIn {
    pub device: Box<ash::Device>,
    pub texels: Texels,
    pub format: Format,
    pub aspects: Aspects,
    pub image: vk::Image,
    pub band: vk::Buffer,
    set_layout: vk::DescriptorSetLayout,
    pub layout: vk::PipelineLayout,
    destructors: Vec<Destructor>,
}

/// A compute shader that reads one aspect of a stand-in.
#[derive(Clone, Copy)]
pub struct Kernel {
    pipeline: vk::Pipeline,
    set: vk::DescriptorSet,
}

/// Some rows of one aspect of one layer.
pub struct Band {
    pub aspect: Aspects,
    pub first_row: u32,
    pub rows: u32,
    /// Among all the image's bytes.
    pub offset: u64,
    pub bytes: u64,
    sample_bytes: u32,
}

impl StandIn {
    pub unsafe fn new(
        device: &ash::Device,
        memory: &vk::PhysicalDeviceMemoryProperties,
        texels: Texels,
        uses: vk::ImageUsageFlags,
        bands_held: u64,
    ) -> VkResult<Self> {
        let facts = FormatFacts::of(texels.format).ok_or(vk::Result::ERROR_FORMAT_NOT_SUPPORTED)?;
        let format = match (facts.aspects(), facts.bytes_of(Aspects::COLOR, 1)) {
            (Aspects::COLOR, 1) => Format::R8_UINT,
            (Aspects::COLOR, 2) => Format::R16_UINT,
            (Aspects::COLOR, 4) => Format::R32_UINT,
            (Aspects::COLOR, 8) => Format::R32G32_UINT,
            (Aspects::COLOR, 16) => Format::R32G32B32A32_UINT,
            (Aspects::COLOR, _) => return Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED),
            _ => Format::from_raw(texels.format),
        };
        let (image, band, set_layout, layout, destructors) = Default::default();
        let (device, aspects) = (Box::new(device.clone()), facts.aspects());
        let mut own = Self { device, texels, format, aspects, image, band, set_layout, layout, destructors };
        own.make_resources(memory, uses, bands_held)?;
        own.make_layouts()?;
        Ok(own)
    }

    /// Gives an object back, to be destroyed with the stand-in.
    pub fn own<T: Copy + Send + Sync + 'static>(
        &mut self,
        made: VkResult<T>,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
    ) -> VkResult<T> {
        // SAFETY: the stand-in's owner drops it only once the device is done with it.
        made.inspect(|&made| {
            self.destructors.push(Box::new(move |device| unsafe { destroy(device, made, None) }))
        })
    }

    unsafe fn make_resources(
        &mut self,
        memory: &vk::PhysicalDeviceMemoryProperties,
        uses: vk::ImageUsageFlags,
        bands_held: u64,
    ) -> VkResult<()> {
        let device = self.device.clone();
        let allocate = |needs: vk::MemoryRequirements| {
            let fitting =
                (0..memory.memory_type_count).filter(|index| needs.memory_type_bits >> index & 1 == 1);
            let is_local = |&index: &u32| {
                memory.memory_types[index as usize]
                    .property_flags
                    .contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
            };
            let index = fitting.min_by_key(|index| !is_local(index)).unwrap_or(0);
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
            device.allocate_memory(&info, None)
        };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(self.format)
            .extent(self.extent())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::from_raw(self.texels.samples))
            .usage(uses | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        self.image = self.own(device.create_image(&info, None), ash::Device::destroy_image)?;
        let backing =
            self.own(allocate(device.get_image_memory_requirements(self.image)), ash::Device::free_memory)?;
        device.bind_image_memory(self.image, backing, 0)?;

        use vk::BufferUsageFlags as For;
        let size = self.bands(0).iter().map(|band| band.bytes).max().unwrap_or(1).next_multiple_of(4);
        let info = vk::BufferCreateInfo::default().size(bands_held * size);
        let info = info.usage(For::STORAGE_BUFFER | For::TRANSFER_SRC | For::TRANSFER_DST);
        self.band = self.own(device.create_buffer(&info, None), ash::Device::destroy_buffer)?;
        let backing =
            self.own(allocate(device.get_buffer_memory_requirements(self.band)), ash::Device::free_memory)?;
        device.bind_buffer_memory(self.band, backing, 0)
    }

    unsafe fn make_layouts(&mut self) -> VkResult<()> {
        let binding = |binding: u32, ty: vk::DescriptorType| {
            let one = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(STAGES);
            one.binding(binding).descriptor_type(ty)
        };
        let bindings =
            [binding(0, vk::DescriptorType::STORAGE_BUFFER), binding(1, vk::DescriptorType::SAMPLED_IMAGE)];
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let made = self.device.create_descriptor_set_layout(&info, None);
        self.set_layout = self.own(made, ash::Device::destroy_descriptor_set_layout)?;
        let (sets, ranges) =
            ([self.set_layout], [vk::PushConstantRange { stage_flags: STAGES, offset: 0, size: 20 }]);
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&ranges);
        self.layout =
            self.own(self.device.create_pipeline_layout(&info, None), ash::Device::destroy_pipeline_layout)?;
        Ok(())
    }

    pub fn extent(&self) -> vk::Extent3D {
        vk::Extent3D { width: self.texels.extent[0], height: self.texels.extent[1], depth: 1 }
    }

    pub unsafe fn view(&mut self, aspects: Aspects) -> VkResult<vk::ImageView> {
        let info = vk::ImageViewCreateInfo::default().image(self.image).view_type(vk::ImageViewType::TYPE_2D);
        let info = info.format(self.format).subresource_range(whole(aspects));
        self.own(self.device.create_image_view(&info, None), ash::Device::destroy_image_view)
    }

    pub unsafe fn module(&mut self, bytes: &[u8]) -> VkResult<vk::ShaderModule> {
        let words = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        let made =
            self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None);
        self.own(made, ash::Device::destroy_shader_module)
    }

    /// With the band, and a view if there is one.
    pub unsafe fn set(&mut self, view: Option<vk::ImageView>) -> VkResult<vk::DescriptorSet> {
        let types = [vk::DescriptorType::STORAGE_BUFFER, vk::DescriptorType::SAMPLED_IMAGE];
        let (sizes, layouts) =
            (types.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 }), [self.set_layout]);
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool =
            self.own(self.device.create_descriptor_pool(&info, None), ash::Device::destroy_descriptor_pool)?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        let set = self.device.allocate_descriptor_sets(&info)?[0];
        let band = [vk::DescriptorBufferInfo { buffer: self.band, offset: 0, range: vk::WHOLE_SIZE }];
        let image =
            [vk::DescriptorImageInfo::default().image_view(view.unwrap_or_default()).image_layout(LAYOUT)];
        let write = |binding: u32| {
            vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(binding)
                .descriptor_type(types[binding as usize])
        };
        let writes = [write(0).buffer_info(&band), write(1).image_info(&image)];
        self.device.update_descriptor_sets(&writes[..if view.is_some() { 2 } else { 1 }], &[]);
        Ok(set)
    }

    pub unsafe fn kernel(&mut self, code: &[u8], aspect: Aspects) -> VkResult<Kernel> {
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE);
        let info =
            vk::ComputePipelineCreateInfo::default().stage(stage.module(self.module(code)?).name(c"main"));
        let made = self.device.create_compute_pipelines(
            vk::PipelineCache::null(),
            &[info.layout(self.layout)],
            None,
        );
        let pipeline =
            self.own(made.map(|all| all[0]).map_err(|one| one.1), ash::Device::destroy_pipeline)?;
        let view = self.view(aspect)?;
        Ok(Kernel { pipeline, set: self.set(Some(view))? })
    }

    /// An invocation for each word of the band.
    pub unsafe fn dispatch(&self, commands: CommandBuffer, kernel: Kernel, band: &Band) {
        let (device, point) = (&self.device, vk::PipelineBindPoint::COMPUTE);
        device.cmd_bind_pipeline(commands, point, kernel.pipeline);
        device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &[kernel.set], &[]);
        self.push(commands, band, (band.bytes / u64::from(band.sample_bytes)) as u32);
        device.cmd_dispatch(commands, band.bytes.div_ceil(WORKGROUP_BYTES) as u32, 1, 1);
        self.barrier(commands, false);
    }

    pub fn bands(&self, layer: u32) -> Vec<Band> {
        let ([width, height, _], mut bands) = (self.texels.extent, Vec::new());
        for Level { aspect, offset, layer_bytes, .. } in self.texels.levels() {
            let row_bytes = layer_bytes / u64::from(height);
            let most = (BAND_BYTES / row_bytes).clamp(1, height.into()) as u32;
            let sample_bytes = (row_bytes / u64::from(width * self.texels.samples)) as u32;
            for first_row in (0..height).step_by(most as usize) {
                let rows = most.min(height - first_row);
                let offset = offset + u64::from(layer) * layer_bytes + u64::from(first_row) * row_bytes;
                bands.push(Band {
                    aspect,
                    first_row,
                    rows,
                    offset,
                    bytes: u64::from(rows) * row_bytes,
                    sample_bytes,
                });
            }
        }
        bands
    }

    /// The constants that all the shaders have, and then the last of one's own.
    pub unsafe fn push(&self, commands: CommandBuffer, band: &Band, last: u32) {
        let words = [band.sample_bytes, self.texels.extent[0], self.texels.samples, band.first_row, last];
        self.device.cmd_push_constants(
            commands,
            self.layout,
            STAGES,
            0,
            words.map(u32::to_ne_bytes).as_flattened(),
        );
    }

    /// Between two layers of as many samples. Each side is an image, its layout and the layer.
    pub unsafe fn copy_layer(&self, commands: CommandBuffer, sides: [(vk::Image, vk::ImageLayout, u32); 2]) {
        let [from, to] = sides.map(|(.., layer)| {
            vk::ImageSubresourceLayers::default()
                .aspect_mask(self.aspects)
                .base_array_layer(layer)
                .layer_count(1)
        });
        let copy = vk::ImageCopy::default().src_subresource(from).dst_subresource(to).extent(self.extent());
        self.device.cmd_copy_image(commands, sides[0].0, sides[0].1, sides[1].0, sides[1].1, &[copy]);
        self.barrier(commands, false);
    }

    /// Between any two of our commands. The one that `begins` gives the image its layout.
    pub unsafe fn barrier(&self, commands: CommandBuffer, begins: bool) {
        let (all, written) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::AccessFlags::MEMORY_WRITE);
        let any = written | vk::AccessFlags::MEMORY_READ;
        let memory = [vk::MemoryBarrier::default().src_access_mask(written).dst_access_mask(any)];
        let image = vk::ImageMemoryBarrier::default().src_access_mask(written).dst_access_mask(any);
        let image =
            begins.then(|| image.image(self.image).new_layout(LAYOUT).subresource_range(whole(self.aspects)));
        self.device.cmd_pipeline_barrier(
            commands,
            all,
            all,
            Default::default(),
            &memory,
            &[],
            image.as_slice(),
        );
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.destructors.drain(..).rev().for_each(|destroy| destroy(&self.device));
    }
}

fn whole(aspects: Aspects) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(aspects).level_count(1).layer_count(1)
}

pub struct SampleReader {
    stand_in: StandIn,
    by_aspect: Vec<(Aspects, Kernel)>,
}

impl SampleReader {
    pub unsafe fn new(
        device: &ash::Device,
        memory: &vk::PhysicalDeviceMemoryProperties,
        texels: Texels,
    ) -> VkResult<Self> {
        let (mut own, mut by_aspect) =
            (StandIn::new(device, memory, texels, vk::ImageUsageFlags::SAMPLED, 1)?, Vec::new());
        for Level { aspect, .. } in texels.levels() {
            let code: &[u8] = match aspect {
                Aspects::DEPTH => include_bytes!("read_depths.spv"),
                _ => include_bytes!("read_bits.spv"),
            };
            by_aspect.push((aspect, own.kernel(code, aspect)?));
        }
        Ok(Self { stand_in: own, by_aspect })
    }

    /// Copies a `layer` of the texels, which is `source`'s image, layout and layer, to where they all start in a
    /// buffer. It leaves its own compute pipeline, descriptors and push constants bound.
    pub unsafe fn record(
        &self,
        commands: CommandBuffer,
        source: (vk::Image, vk::ImageLayout, u32),
        layer: u32,
        (buffer, start): (vk::Buffer, u64),
    ) {
        let (own, device) = (&self.stand_in, &self.stand_in.device);
        own.barrier(commands, true);
        own.copy_layer(commands, [source, (own.image, LAYOUT, 0)]);
        for band in own.bands(layer) {
            for &(_, kernel) in self.by_aspect.iter().filter(|(aspect, _)| *aspect == band.aspect) {
                own.dispatch(commands, kernel, &band);
            }
            let copy = vk::BufferCopy { src_offset: 0, dst_offset: start + band.offset, size: band.bytes };
            device.cmd_copy_buffer(commands, own.band, buffer, &[copy]);
            own.barrier(commands, false);
        }
    }
}
