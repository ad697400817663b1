//! Ends frames by presenting to a surface that nobody sees. It needs `with=headless`.

use ash::prelude::VkResult;
use ash::{ext, khr, vk};

use crate::gpu::Gpu;
use crate::images::Image;

pub struct Screen {
    calls: khr::swapchain::Device,
    swapchain: vk::SwapchainKHR,
}

impl Screen {
    pub unsafe fn new(gpu: &Gpu) -> VkResult<Self> {
        let surface = ext::headless_surface::Instance::new(&gpu.loader, &gpu.instance)
            .create_headless_surface(&Default::default(), None)?;
        let surfaces = khr::surface::Instance::new(&gpu.loader, &gpu.instance);
        let limits = surfaces.get_physical_device_surface_capabilities(gpu.physical, surface)?;
        let format = surfaces.get_physical_device_surface_formats(gpu.physical, surface)?[0];
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface)
            .min_image_count(limits.min_image_count)
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(vk::Extent2D { width: 8, height: 8 })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(limits.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(vk::PresentModeKHR::FIFO);
        let calls = khr::swapchain::Device::new(&gpu.instance, &gpu.device);
        let (swapchain, owner) = (calls.create_swapchain(&info, None)?, calls.clone());
        gpu.at_the_end(move |_| {
            owner.destroy_swapchain(swapchain, None);
            surfaces.destroy_surface(surface, None);
        });
        Ok(Self { calls, swapchain })
    }

    pub unsafe fn present(&self, gpu: &Gpu) -> VkResult<()> {
        let fence = gpu.fence()?;
        let (index, _) =
            self.calls.acquire_next_image(self.swapchain, u64::MAX, Default::default(), fence)?;
        gpu.wait(fence)?;
        let whole = vk::ImageSubresourceRange::default().level_count(1).layer_count(1);
        let image = Image {
            raw: self.calls.get_swapchain_images(self.swapchain)?[index as usize],
            view: vk::ImageView::null(),
            whole: whole.aspect_mask(vk::ImageAspectFlags::COLOR),
        };
        let layouts = [vk::ImageLayout::UNDEFINED, vk::ImageLayout::PRESENT_SRC_KHR];
        gpu.wait(gpu.start(|commands| image.change_layout(gpu, commands, layouts))?)?;
        let (swapchains, indices) = ([self.swapchain], [index]);
        let info = vk::PresentInfoKHR::default().swapchains(&swapchains).image_indices(&indices);
        self.calls.queue_present(*gpu.next_queue(), &info).map(drop)
    }
}
