//! The Vulkan layer of `vkprintf exec`. It runs inside somebody's program, so it does little: it gives
//! each device a ring, sends modules to its parent to be lowered, numbers the commands, copies what a captured one
//! uses, and holds the program back while the parent prints. Without a parent it changes nothing.
//!
//! Each `extern` function has the contract of the Vulkan command that it stands for. That contract is
//! why its pointers may be followed, and why the same arguments may be passed down.
//!
//! It parses no SPIR-V and formats no text, so a fault in a pass cannot take the program down. It waits for the
//! parent, never for the device, whose work may be waiting for a signal that the program has yet to give. The
//! exceptions are work that the program has seen finish, a device that is to be lost, and the other queues' work
//! around a capture.
//!
//! `build.rs` builds it with a second cargo, and the binary embeds it. The example `vkprintf_layer` is the same
//! source, for lints and tests.

#![cfg(target_os = "linux")]
#![allow(clippy::missing_safety_doc, reason = "the contracts are Vulkan's")]
#![allow(unsafe_op_in_unsafe_fn, reason = "nearly every line follows a pointer from the program")]

mod address_list;
mod at_exit;
mod barriers;
mod calls;
mod capture;
mod chain;
mod command_word;
mod connection;
mod copier;
mod device;
mod enable;
mod fault;
mod in_flight;
mod instance;
mod kept;
mod loader;
mod loss;
mod memory;
mod modules;
mod names;
mod newer;
mod objects;
mod offer;
mod parent;
mod pipelines;
mod pushes;
mod queue;
mod recording;
#[cfg(test)]
mod registry;
mod render_passes;
mod ring;
mod sharing;
mod submit;
mod templates;
#[cfg(test)]
mod tests;
mod timelines;
mod vulkan;

#[path = "../src/exec/descriptor.rs"]
mod descriptor;
#[allow(dead_code, reason = "the parent uses the rest")]
#[path = "../src/buffer/ring/layout.rs"]
mod layout;
#[path = "../src/exec/mapping.rs"]
mod mapping;
#[path = "../src/exec/notices.rs"]
mod notices;
#[allow(dead_code, reason = "the parent uses the rest")]
#[path = "../src/passes/sanitize/layout.rs"]
mod report_buffer;
#[allow(dead_code, reason = "the parent uses the rest")]
#[path = "../src/exec/ring_file.rs"]
mod ring_file;
#[allow(dead_code, reason = "the parent uses the rest")]
#[path = "../src/exec/wire.rs"]
mod wire;

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

use ash::vk;

use device::{DEVICES, Device};

/// A function of this layer, whose type only its name tells.
type Hook = *const ();
type Allocator<'a> = *const vk::AllocationCallbacks<'a>;

/// Runs a hook's body. A panic must not cross into the program, which gets `failure` in its place.
fn guard<T>(failure: T, body: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or(failure)
}

/// As [`guard`], for a command that gives a result.
fn guarded(body: impl FnOnce() -> vk::Result) -> vk::Result {
    guard(vk::Result::ERROR_UNKNOWN, body)
}

/// Makes a call, and notes what it has done if it succeeds.
unsafe fn noting(
    handle: vk::Device,
    call: impl FnOnce(&Device) -> vk::Result,
    note: impl FnOnce(&Device),
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        call(&device).result().map(|()| note(&device)).err().unwrap_or(vk::Result::SUCCESS)
    })
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An array as Vulkan passes it: the pointer may be anything if the count is 0.
unsafe fn array<'a, T>(first: *const T, count: u32) -> &'a [T] {
    if count == 0 || first.is_null() { &[] } else { std::slice::from_raw_parts(first, count as usize) }
}

fn as_function(hook: Hook) -> vk::PFN_vkVoidFunction {
    // SAFETY: the caller casts it back to the type of the command that it named.
    unsafe { std::mem::transmute(hook) }
}

/// The layer never takes the address of an export: in a program that links the loader, that is the loader's.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vkGetInstanceProcAddr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    instance_function(instance, name)
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn vkGetDeviceProcAddr(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    device_function(device, name)
}

unsafe extern "system" fn instance_function(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    guard(None, || {
        let name = CStr::from_ptr(name);
        let own: Hook = match name.to_bytes() {
            b"vkGetInstanceProcAddr" => instance_function as _,
            b"vkGetDeviceProcAddr" => device_function as _,
            b"vkCreateInstance" => instance::create as _,
            b"vkDestroyInstance" => instance::destroy as _,
            b"vkCreateDevice" => device::create as _,
            _ => return instance::INSTANCES.get(instance)?.function(name),
        };
        as_function(own)
    })
}

unsafe extern "system" fn device_function(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    guard(None, || {
        let name = CStr::from_ptr(name);
        match name.to_bytes() {
            b"vkGetDeviceProcAddr" => as_function(device_function as _),
            b"vkDestroyDevice" => as_function(device::destroy as _),
            _ => DEVICES.get(device)?.function(name),
        }
    })
}
