//! `VK_EXT_shader_object`: shaders from SPIR-V, and from binaries.
//!
//! The binary of a lowered shader holds a ring's address and format ids, which mean nothing on another
//! device. Each binary is therefore stamped: a driver refuses it, and so does the layer unless it is its own.

use std::ffi::c_void;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Once};

use ash::vk::{self, Handle};

use super::{CreateInfo, Pipeline, Recipe, Stage};
use crate::calls::table;
use crate::device::{DEVICES, Device};
use crate::modules::Module;
use crate::{Allocator, Hook, array, guard, guarded};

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
        b"vkDestroyShaderEXT" => destroy as _,
        b"vkGetShaderBinaryDataEXT" => get_binary as _,
        _ => return None,
    })
}

unsafe extern "system" fn create(
    handle: vk::Device,
    count: u32,
    infos: *const vk::ShaderCreateInfoEXT<'static>,
    allocator: Allocator,
    created: *mut vk::ShaderEXT,
) -> vk::Result {
    guarded(|| {
        let (device, mut infos) = (DEVICES.of(handle), array(infos, count).to_vec());
        let mut lowered: Vec<Vec<u32>> = Vec::new();
        let shaders = Vec::from_iter(infos.iter_mut().map_while(|info| prepare(&device, info, &mut lowered)));
        let result = create_first(&device, &infos, shaders.len(), allocator, created);
        for (mut shader, &handle) in
            shaders.into_iter().zip(array(created, count)).filter(|(_, own)| !own.is_null())
        {
            shader.handle = handle.as_raw();
            device.shaders.insert(handle, shader);
        }
        result
    })
}

/// Makes `info` what the driver is to have. None for a binary that is of no use.
unsafe fn prepare(
    device: &Device,
    info: &mut vk::ShaderCreateInfoEXT<'static>,
    lowered: &mut Vec<Vec<u32>>,
) -> Option<Pipeline> {
    if let Some(word) = &device.command_word {
        (info.p_push_constant_ranges, info.push_constant_range_count) = (word.ranges().as_ptr(), 1);
    }
    let (mut module, mut recipe) = (Module::default(), None);
    if info.code_type == vk::ShaderCodeTypeEXT::SPIRV {
        if device.chooses() {
            // A twin is bound beside the other stages' originals, which linked shaders forbid.
            info.flags &= !vk::ShaderCreateFlagsEXT::LINK_STAGE;
            recipe = Recipe::new(|copies| {
                copies.of(device, info, &table::SHADER_CREATE_INFO_EXT).map(CreateInfo::Object)
            });
        }
        let words;
        (module, words) = Module::new(device, info.p_code, info.code_size);
        if let Some(words) = words {
            (info.p_code, info.code_size) = (words.as_ptr().cast(), size_of_val(&words[..]));
            lowered.push(words);
        }
    } else if unstamp(device, info) {
        // Nothing says which module it was made from.
        (module.facts.asks_for_command, module.facts.fills_push_constants) = (true, true);
    } else {
        return None;
    }
    let stage =
        Stage::new(info.stage, Arc::new(module), info.p_name, info.p_specialization_info, info.p_next);
    Some(Pipeline { stages: vec![stage], recipe, ..Pipeline::default() })
}

/// Only so many are `usable`.
unsafe fn create_first(
    device: &Device,
    infos: &[vk::ShaderCreateInfoEXT],
    usable: usize,
    allocator: Allocator,
    created: *mut vk::ShaderEXT,
) -> vk::Result {
    let create: vk::PFN_vkCreateShadersEXT = device.hooked(c"vkCreateShadersEXT");
    let create = || create(device.below.handle(), usable as u32, infos.as_ptr(), allocator, created);
    if usable == infos.len() {
        return create();
    }
    // The first null handle tells the program which one failed. Linked shaders fail together.
    created.write_bytes(0, infos.len());
    let is_linked = infos.iter().any(|info| info.flags.contains(vk::ShaderCreateFlagsEXT::LINK_STAGE));
    if usable == 0 || is_linked {
        return vk::Result::INCOMPATIBLE_SHADER_BINARY_EXT;
    }
    match create() {
        vk::Result::SUCCESS => vk::Result::INCOMPATIBLE_SHADER_BINARY_EXT,
        failure => failure,
    }
}

unsafe extern "system" fn destroy(handle: vk::Device, shader: vk::ShaderEXT, allocator: Allocator) {
    guard((), || {
        let device = DEVICES.of(handle);
        device.shaders.remove(shader);
        device.hooked::<vk::PFN_vkDestroyShaderEXT>(c"vkDestroyShaderEXT")(handle, shader, allocator);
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
