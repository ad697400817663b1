//! The names that a program gives its objects, and the labels of its queues, with `VK_EXT_debug_utils`.

use std::ffi::{CStr, c_char, c_void};
use std::sync::Mutex;

use ash::vk::{self, Handle, ObjectType};

use crate::device::DEVICES;
use crate::{Hook, chain, guard, guarded, lock};

#[derive(Default)]
pub struct GivenName(Mutex<Option<String>>);

impl GivenName {
    pub fn get(&self) -> Option<String> {
        lock(&self.0).clone()
    }

    unsafe fn set(&self, name: *const c_char) {
        *lock(&self.0) = Some(text(name)).filter(|name| !name.is_empty());
    }

    /// A module that is inline is named in its stage's chain.
    pub unsafe fn set_from_chain(&self, first: *const c_void) {
        chain::find::<vk::DebugUtilsObjectNameInfoEXT>(first)
            .inspect(|&info| self.set((*info).p_object_name));
    }
}

pub unsafe fn text(start: *const c_char) -> String {
    if start.is_null() { String::new() } else { CStr::from_ptr(start).to_string_lossy().into_owned() }
}

pub fn hook(name: &[u8]) -> Option<Hook> {
    Some(match name {
        b"vkSetDebugUtilsObjectNameEXT" => set_name as _,
        b"vkQueueBeginDebugUtilsLabelEXT" => begin_label as _,
        b"vkQueueEndDebugUtilsLabelEXT" => end_label as _,
        _ => return None,
    })
}

unsafe extern "system" fn set_name(
    handle: vk::Device,
    info: *const vk::DebugUtilsObjectNameInfoEXT,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        let vk::DebugUtilsObjectNameInfoEXT {
            object_type, object_handle: object, p_object_name: name, ..
        } = *info;
        let resources = &device.resources;
        match object_type {
            ObjectType::SHADER_MODULE => {
                device.modules.get(Handle::from_raw(object)).map(|one| one.name.set(name))
            }
            ObjectType::PIPELINE => {
                device.pipelines.get(Handle::from_raw(object)).map(|one| one.name.set(name))
            }
            ObjectType::SHADER_EXT => {
                device.shaders.get(Handle::from_raw(object)).map(|one| one.name.set(name))
            }
            ObjectType::BUFFER => {
                resources.buffers.get(Handle::from_raw(object)).map(|one| one.name.set(name))
            }
            ObjectType::IMAGE => resources.images.get(Handle::from_raw(object)).map(|one| one.name.set(name)),
            _ => None,
        };
        let below: Option<vk::PFN_vkSetDebugUtilsObjectNameEXT> =
            device.command(c"vkSetDebugUtilsObjectNameEXT");
        below.map_or(vk::Result::SUCCESS, |below| below(handle, info))
    })
}

unsafe extern "system" fn begin_label(queue: vk::Queue, label: *const vk::DebugUtilsLabelEXT) {
    guard((), || {
        let device = DEVICES.of(queue);
        device.submissions.with_labels(queue, |labels| labels.of_queue.push(text((*label).p_label_name)));
        let below =
            device.command::<vk::PFN_vkQueueBeginDebugUtilsLabelEXT>(c"vkQueueBeginDebugUtilsLabelEXT");
        below.inspect(|below| below(queue, label));
    })
}

unsafe extern "system" fn end_label(queue: vk::Queue) {
    guard((), || {
        let device = DEVICES.of(queue);
        device.submissions.with_labels(queue, |labels| labels.of_queue.pop());
        let below = device.command::<vk::PFN_vkQueueEndDebugUtilsLabelEXT>(c"vkQueueEndDebugUtilsLabelEXT");
        below.inspect(|below| below(queue));
    })
}
