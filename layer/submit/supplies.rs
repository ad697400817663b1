//! The layer's own command buffers and fences, which are used again once their submission has finished.

use ash::prelude::VkResult;
use ash::vk::{self, Handle};

pub struct OwnCommands {
    pub handle: vk::CommandBuffer,
    pool: vk::CommandPool,
    family: u32,
}

#[derive(Default)]
pub struct Supplies {
    pub commands: Vec<OwnCommands>,
    pub fences: Vec<vk::Fence>,
}

impl Supplies {
    /// One that has begun.
    pub unsafe fn commands(&mut self, below: &ash::Device, family: u32) -> VkResult<OwnCommands> {
        let own = match self.commands.iter().rposition(|one| one.family == family) {
            Some(place) => self.commands.swap_remove(place),
            None => allocate(below, family)?,
        };
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        let begun = below.reset_command_pool(own.pool, Default::default());
        let begun = begun.and_then(|()| below.begin_command_buffer(own.handle, &once));
        begun.inspect_err(|_| below.destroy_command_pool(own.pool, None)).map(|()| own)
    }

    /// One that is not signalled.
    pub unsafe fn fence(&mut self, below: &ash::Device) -> VkResult<vk::Fence> {
        match self.fences.pop() {
            Some(fence) => below.reset_fences(&[fence]).map(|()| fence),
            None => below.create_fence(&Default::default(), None),
        }
    }

    pub unsafe fn destroy(&mut self, below: &ash::Device) {
        self.commands.drain(..).for_each(|own| below.destroy_command_pool(own.pool, None));
        self.fences.drain(..).for_each(|fence| below.destroy_fence(fence, None));
    }
}

unsafe fn allocate(below: &ash::Device, family: u32) -> VkResult<OwnCommands> {
    let pool =
        below.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
    let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
    let handle =
        below.allocate_command_buffers(&info).inspect_err(|_| below.destroy_command_pool(pool, None))?[0];
    // The loader does this for the program's: layers below find the device by the table that a handle points at.
    *(handle.as_raw() as *mut usize) = *(below.handle().as_raw() as *const usize);
    Ok(OwnCommands { handle, pool, family })
}
