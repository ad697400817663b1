//! A program with its own handler for `VK_KHR_shader_abort`. It uses vkprintf only to compile GLSL.
//!
//! On a driver that lacks the extension, lavapipe for one, run it as
//! `vkprintf exec --on-abort lose-device -- target/debug/examples/abort_message`.

#[allow(dead_code, reason = "the other example uses the rest")]
#[path = "shared_log/vulkan.rs"]
mod vulkan;

use std::error::Error;
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use ash::vk::{self, StructureType};
use vkprintf::frontend::{CompileOptions, compile};
use vulkan::Vulkan;

const SHADER: &str = r#"#version 460
#extension GL_EXT_abort : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Table { uint slots[7]; };
void main() {
    uint slot = gl_LocalInvocationIndex;
    if (slot >= 7u) abortEXT("slot %u is past the last, %u", slot, 6u);
    slots[slot] = slot;
}
"#;

const EXTENSIONS: [&CStr; 3] =
    [c"VK_KHR_shader_abort", c"VK_KHR_shader_constant_data", c"VK_KHR_device_fault"];
// These extensions are newer than ash, so their types are spelled out.
const CONSTANT_DATA_FEATURES: i32 = 1_000_231_000;
const ABORT_FEATURES: i32 = 1_000_233_000;
const ABORT_MESSAGE_INFO: i32 = 1_000_233_001;
const FAULT_FEATURES: i32 = 1_000_573_000;
const FAULT_DEBUG_INFO: i32 = 1_000_573_003;

#[repr(C)]
struct Structure<T> {
    s_type: StructureType,
    p_next: *mut c_void,
    members: T,
}

impl<T> Structure<T> {
    fn new(number: i32, members: T) -> Self {
        Self { s_type: StructureType::from_raw(number), p_next: null_mut(), members }
    }
}

// SAFETY: each one that is used so is a structure of features.
unsafe impl<const N: usize> vk::ExtendsDeviceCreateInfo for Structure<[vk::Bool32; N]> {}

#[repr(C)]
struct Data<Size> {
    size: Size,
    bytes: *mut u8,
}

type GetDebugInfo = unsafe extern "system" fn(vk::Device, *mut Structure<Data<u32>>) -> vk::Result;

fn main() -> Result<(), Box<dyn Error>> {
    let mut abort = Structure::new(ABORT_FEATURES, [vk::TRUE]);
    let mut constant_data = Structure::new(CONSTANT_DATA_FEATURES, [vk::TRUE]);
    let mut fault = Structure::new(FAULT_FEATURES, [vk::TRUE, vk::FALSE, vk::FALSE, vk::FALSE]);
    let vulkan =
        Vulkan::with(&EXTENSIONS, &mut [&mut abort, &mut constant_data, &mut fault]).map_err(|cause| {
            format!("no device with VK_KHR_shader_abort, so run this under `vkprintf exec`: {cause}")
        })?;

    let words = compile("table.comp", SHADER.as_bytes(), &CompileOptions::default())?.spirv;
    let table = vulkan.buffer(28)?;
    match vulkan.dispatch(&words, &[], Some((&table, 28)), [1, 1, 1]) {
        Err(vk::Result::ERROR_DEVICE_LOST) => println!("handler: the device is lost"),
        other => return Err(format!("the abort did not lose the device: {other:?}").into()),
    }
    for message in split(&abort_data(&vulkan)?) {
        println!("handler: {}", render(message).ok_or("the message is cut short")?);
    }
    Ok(())
}

/// Asks for the size, and then for the bytes.
fn abort_data(vulkan: &Vulkan) -> Result<Vec<u8>, Box<dyn Error>> {
    let device = vulkan.device.handle();
    // SAFETY: the device is alive, and this is the command's type.
    let get: GetDebugInfo = unsafe {
        let found = vulkan.instance.get_device_proc_addr(device, c"vkGetDeviceFaultDebugInfoKHR".as_ptr());
        std::mem::transmute(found.ok_or("the device lacks vkGetDeviceFaultDebugInfoKHR")?)
    };
    let ask = |data: Data<u64>| {
        let mut message = Structure::new(ABORT_MESSAGE_INFO, data);
        let mut info = Structure::new(FAULT_DEBUG_INFO, Data { size: 0, bytes: null_mut() });
        info.p_next = (&raw mut message).cast();
        // SAFETY: both structures live through the call, and `bytes` is null or has that size.
        unsafe { get(device, &mut info) }.result_with_success(message.members.size)
    };
    let size = ask(Data { size: 0, bytes: null_mut() })?;
    let mut data = vec![0; size as usize];
    ask(Data { size, bytes: data.as_mut_ptr() })?;
    Ok(data)
}

/// Each message stands behind its size in 64 bits, at a multiple of 8 bytes.
fn split(mut data: &[u8]) -> Vec<&[u8]> {
    let mut messages = Vec::new();
    while let Some((size, rest)) = data.split_first_chunk() {
        let size = u64::from_ne_bytes(*size) as usize;
        messages.extend(rest.get(..size));
        data = rest.get(size.next_multiple_of(8)..).unwrap_or_default();
    }
    messages
}

/// A message is laid out as its shader says. Here that is the format, and then a `uint` for each `%u`.
fn render(message: &[u8]) -> Option<String> {
    let format = CStr::from_bytes_until_nul(message).ok()?;
    let arguments = message.get(format.to_bytes_with_nul().len().next_multiple_of(4)..)?;
    let mut text = format.to_str().ok()?.to_owned();
    for &bytes in arguments.as_chunks().0 {
        text = text.replacen("%u", &u32::from_ne_bytes(bytes).to_string(), 1);
    }
    Some(text)
}
