//! A program's buffers, images, views, samplers and framebuffers, as far as a capture or a check needs them.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use ash::vk::{self, ImageLayout};

use super::layouts::{Layouts, Transition};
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
    images: Mutex<Vec<(Weak<Image>, Range<u64>)>>,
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
    pub layouts: Layouts,
    pub aliases: Mutex<Vec<Alias>>,
    /// Whether it has `VK_IMAGE_CREATE_ALIAS_BIT`.
    pub may_share_contents: bool,
}

/// Another image that has some of one's memory.
#[derive(Clone)]
pub struct Alias {
    image: Weak<Image>,
    /// If not, it loses its own when the one is given a first layout.
    has_same_contents: bool,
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
    pub sharing: vk::SharingMode,
    pub obstacle: Option<&'static str>,
    pub images: Mutex<Vec<vk::Image>>,
}

impl Backing {
    pub fn is_freed(&self) -> bool {
        self.0.get().is_some_and(|(memory, _)| memory.strong_count() == 0)
    }
}

impl Image {
    pub fn new(
        handle: vk::Image,
        texels: Texels,
        sharing: vk::SharingMode,
        obstacle: Option<&'static str>,
    ) -> Self {
        let layouts = Layouts::new(texels.levels, texels.layers, sharing == vk::SharingMode::EXCLUSIVE);
        let (name, backing, destruction, aliases, may_share_contents) = Default::default();
        Self { handle, texels, name, backing, destruction, obstacle, layouts, aliases, may_share_contents }
    }

    pub fn follow(&self, transition: Transition) {
        self.layouts.follow(transition);
        let discards = transition.old.is_none_or(|old| old == ImageLayout::UNDEFINED);
        let aliases = lock(&self.aliases).clone();
        for Alias { image, has_same_contents } in aliases {
            match image.upgrade() {
                Some(alias) if has_same_contents => alias.layouts.follow(transition),
                Some(alias) if discards => alias.layouts.forget(),
                _ => {}
            }
        }
    }
}

impl Memory {
    pub fn new(handle: vk::DeviceMemory) -> Self {
        Self { handle, destruction: Destruction::default(), images: Mutex::default() }
    }

    /// For an image that has been bound to these bytes.
    pub fn add_image(&self, image: &Arc<Image>, bytes: Range<u64>) {
        let mut images = lock(&self.images);
        images.retain(|(other, _)| other.strong_count() > 0);
        let overlapping = images.iter().filter(|(_, own)| own.start < bytes.end && bytes.start < own.end);
        for (other, its_bytes) in overlapping.filter_map(|(other, own)| Some((other.upgrade()?, own))) {
            let are_alike = *its_bytes == bytes && other.texels == image.texels;
            let has_same_contents = are_alike && image.may_share_contents && other.may_share_contents;
            if has_same_contents {
                image.layouts.adopt(&other.layouts);
            }
            for (one, alias) in [(image, &other), (&other, image)] {
                let mut aliases = lock(&one.aliases);
                aliases.retain(|earlier| earlier.image.strong_count() > 0);
                aliases.push(Alias { image: Arc::downgrade(alias), has_same_contents });
            }
        }
        images.push((Arc::downgrade(image), bytes));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_loses_its_contents_when_another_takes_some_of_its_memory() {
        let memory = Memory::new(vk::DeviceMemory::null());
        let images = [0..8, 8..16, 4..8].map(|bytes| {
            let texels = Texels { format: 0, extent: [1; 3], levels: 1, layers: 1, samples: 1 };
            let image = Arc::new(Image::new(vk::Image::null(), texels, vk::SharingMode::EXCLUSIVE, None));
            memory.add_image(&image, bytes);
            image
        });
        let range = vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        let (range, old) = (range.level_count(1).layer_count(1), Some(ImageLayout::UNDEFINED));
        let first_use = Transition { range, old, new: ImageLayout::GENERAL, by: None, releases: false };
        let are_undefined = || images.each_ref().map(|image| image.layouts.are_all_undefined());

        images.iter().for_each(|image| image.follow(first_use));
        assert_eq!(are_undefined(), [true, false, false]);
        images[0].follow(first_use);
        assert_eq!(are_undefined(), [false, false, true]);
    }
}
