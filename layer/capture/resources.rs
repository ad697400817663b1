//! A program's buffers, images, views, samplers and framebuffers, as far as a capture or a check needs them.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use ash::vk::{self, ImageAspectFlags as Aspects, ImageLayout};

use crate::device::Device;
use crate::kept::Destruction;
use crate::names::GivenName;
use crate::objects::Objects;
use crate::vulkan::state::{ImageView, SamplerState};
use crate::vulkan::texels::Texels;
use crate::{address_list, lock};

#[derive(Default)]
pub struct Resources {
    pub buffers: Objects<vk::Buffer, Buffer>,
    pub buffer_views: Objects<vk::BufferView, BufferView>,
    pub images: Objects<vk::Image, Image>,
    pub views: Objects<vk::ImageView, View>,
    pub samplers: Objects<vk::Sampler, Sampler>,
    pub framebuffers: Objects<vk::Framebuffer, Framebuffer>,
    /// Those that something is bound to, until they are freed.
    pub memories: Objects<vk::DeviceMemory, Memory>,
    pub swapchains: Objects<vk::SwapchainKHR, Swapchain>,
    pub have_addresses_changed: AtomicBool,
    address_list: Mutex<address_list::Writer>,
}

/// Some memory, and an offset in it. A resource that is sparse or a swapchain's has none.
#[derive(Default)]
pub struct Backing(pub OnceLock<(Weak<Memory>, u64)>);

/// A capture may copy memory, a buffer or an image that its command never touches, and that the program is
/// therefore free to destroy. So each lasts for as long as it is held.
pub struct Memory {
    pub handle: vk::DeviceMemory,
    pub destruction: Destruction,
}

pub struct Buffer {
    pub handle: vk::Buffer,
    pub size: u64,
    pub name: GivenName,
    pub backing: Backing,
    /// 0 until the program has asked for it.
    pub address: AtomicU64,
    pub destruction: Destruction,
}

pub struct BufferView {
    pub buffer: Weak<Buffer>,
    pub format: i32,
    pub offset: u64,
    pub range: u64,
}

pub struct Image {
    pub handle: vk::Image,
    pub texels: Texels,
    pub name: GivenName,
    pub backing: Backing,
    pub destruction: Destruction,
    /// What keeps it from being copied.
    pub obstacle: Option<&'static str>,
    /// By level and then layer, after all that has been submitted: of its colour or depth, and of its stencil.
    layouts: Mutex<Vec<[ImageLayout; 2]>>,
}

pub struct View {
    pub image: Weak<Image>,
    pub state: ImageView,
    pub obstacle: Option<&'static str>,
}

pub struct Sampler {
    pub state: SamplerState,
    pub obstacle: Option<&'static str>,
}

pub struct Framebuffer {
    /// Empty if it is imageless.
    pub views: Vec<vk::ImageView>,
    pub layers: u32,
}

pub struct Swapchain {
    pub texels: Texels,
    pub obstacle: Option<&'static str>,
    pub images: Mutex<Vec<vk::Image>>,
}

impl Backing {
    pub fn is_freed(&self) -> bool {
        self.0.get().is_some_and(|(memory, _)| memory.strong_count() == 0)
    }
}

impl Image {
    pub fn new(handle: vk::Image, texels: Texels, obstacle: Option<&'static str>) -> Self {
        let layouts = Mutex::new(vec![[ImageLayout::UNDEFINED; 2]; (texels.levels * texels.layers) as usize]);
        let (name, backing, destruction) = Default::default();
        Self { handle, texels, name, backing, destruction, obstacle, layouts }
    }

    pub fn layouts(&self, level: u32, layer: u32) -> [ImageLayout; 2] {
        lock(&self.layouts)[(level * self.texels.layers + layer) as usize]
    }

    /// Whether any part has been given a layout.
    pub fn has_contents(&self) -> bool {
        lock(&self.layouts).iter().any(|both| *both != [ImageLayout::UNDEFINED; 2])
    }

    /// `change` is given each layout in the range.
    pub fn change_layouts(
        &self,
        range: vk::ImageSubresourceRange,
        change: impl Fn(ImageLayout) -> ImageLayout,
    ) {
        let (mut all, Texels { levels, layers, .. }) = (lock(&self.layouts), self.texels);
        let is_changed =
            [range.aspect_mask.intersects(!Aspects::STENCIL), range.aspect_mask.contains(Aspects::STENCIL)];
        for level in (range.base_mip_level..levels).take(range.level_count as usize) {
            for layer in (range.base_array_layer..layers).take(range.layer_count as usize) {
                let both = all[(level * layers + layer) as usize].iter_mut().zip(is_changed);
                both.filter(|(_, is_changed)| *is_changed).for_each(|(layout, _)| *layout = change(*layout));
            }
        }
    }
}

impl Resources {
    /// The buffers that a buffer reference may lead into.
    pub fn addressed_buffers(&self) -> Vec<Arc<Buffer>> {
        let mut all = self.buffers.all();
        all.retain(|buffer| buffer.address.load(Ordering::Relaxed) != 0 && !buffer.backing.is_freed());
        all
    }

    /// For the check `bounds`, before a submission.
    pub fn publish_addresses(&self, device: &Device) {
        let mut writer = lock(&self.address_list);
        if device.lists_buffers() && self.have_addresses_changed.swap(false, Ordering::Relaxed) {
            let range = |buffer: &Arc<Buffer>| (buffer.address.load(Ordering::Relaxed), buffer.size);
            writer.publish(device, self.addressed_buffers().iter().map(range).collect());
        }
    }
}
