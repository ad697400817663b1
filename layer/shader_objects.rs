//! `VK_EXT_shader_object`: shaders from SPIR-V, and from binaries.
//!
//! The binary of a lowered shader holds a ring's address and format ids, which mean nothing on another
//! device. Each binary is therefore stamped: a driver refuses it, and so does the layer unless it is its own.

use std::ffi::c_void;
use std::hash::{BuildHasher, RandomState};
use std::sync::Once;

use ash::vk;

use crate::device::{DEVICES, Device};
use crate::{Hook, array, guarded, modules};

/// A binary's alignment, so that what follows the stamp has it too.
const STAMP_BYTES: usize = 16;
const MARK: &[u8; 8] = b"vkprintf";

/// [`MARK`], and a number that is one device's own.
pub struct Stamp(Vec<u8>);

impl Stamp {
    pub fn new() -> Self {
        Self([*MARK, RandomState::new().hash_one(std::process::id()).to_ne_bytes()].concat())
    }
}

pub fn hook(name: &[u8]) -> Option<Hook> {
    Some(match name {
        b"vkCreateShadersEXT" => create as _,
        b"vkGetShaderBinaryDataEXT" => get_binary as _,
        _ => return None,
    })
}

unsafe extern "system" fn create(
    handle: vk::Device,
    count: u32,
    infos: *const vk::ShaderCreateInfoEXT,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::ShaderEXT,
) -> vk::Result {
    guarded(|| {
        let (device, mut infos) = (DEVICES.of(handle), array(infos, count).to_vec());
        let mut lowered: Vec<Vec<u32>> = Vec::new();
        let mut usable = 0;
        for info in &mut infos {
            if info.code_type != vk::ShaderCodeTypeEXT::SPIRV {
                if !unstamp(&device, info) {
                    break;
                }
            } else if let Some(words) = modules::lower(&device, info.p_code, info.code_size) {
                (info.p_code, info.code_size) = (words.as_ptr().cast(), size_of_val(&words[..]));
                lowered.push(words);
            }
            usable += 1;
        }
        let create: vk::PFN_vkCreateShadersEXT = device.hooked(c"vkCreateShadersEXT");
        if usable == count {
            return create(handle, count, infos.as_ptr(), allocator, created);
        }
        // The first null handle tells the program which one failed. Linked shaders fail together.
        created.write_bytes(0, count as usize);
        let is_linked = infos.iter().any(|info| info.flags.contains(vk::ShaderCreateFlagsEXT::LINK_STAGE));
        if usable == 0 || is_linked {
            return vk::Result::INCOMPATIBLE_SHADER_BINARY_EXT;
        }
        match create(handle, usable, infos.as_ptr(), allocator, created) {
            vk::Result::SUCCESS => vk::Result::INCOMPATIBLE_SHADER_BINARY_EXT,
            failure => failure,
        }
    })
}

/// Leaves a binary as the driver gave it. False if it was made under another layer's device.
unsafe fn unstamp(device: &Device, info: &mut vk::ShaderCreateInfoEXT) -> bool {
    static REPORT: Once = Once::new();
    let start: &[u8] = array(info.p_code.cast(), info.code_size.min(STAMP_BYTES) as u32);
    if start == device.stamp.0 {
        (info.p_code, info.code_size) = (info.p_code.byte_add(STAMP_BYTES), info.code_size - STAMP_BYTES);
    } else if start.starts_with(MARK) {
        return false;
    } else {
        let text = "a shader made from a binary was left as it was, and will print nothing: it has no SPIR-V; clear the program's shader cache";
        REPORT.call_once(|| device.report_lost(text));
    }
    true
}

unsafe extern "system" fn get_binary(
    handle: vk::Device,
    shader: vk::ShaderEXT,
    size: *mut usize,
    data: *mut c_void,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        let get: vk::PFN_vkGetShaderBinaryDataEXT = device.hooked(c"vkGetShaderBinaryDataEXT");
        let mut needed = 0;
        let asked = get(handle, shader, &mut needed, std::ptr::null_mut());
        let room = std::mem::replace(&mut *size, needed + STAMP_BYTES);
        if asked != vk::Result::SUCCESS || data.is_null() {
            return asked;
        }
        if room < *size {
            *size = 0;
            return vk::Result::INCOMPLETE;
        }
        data.copy_from_nonoverlapping(device.stamp.0.as_ptr().cast(), STAMP_BYTES);
        get(handle, shader, &mut needed, data.byte_add(STAMP_BYTES))
    })
}
