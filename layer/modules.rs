//! Shader modules: each is sent to the parent, and the driver gets what comes back.

use std::ffi::c_void;
use std::sync::atomic::Ordering;

use ash::vk;

use crate::device::{DEVICES, Device};
use crate::names::GivenName;
use crate::notices::{ModuleFacts, StageNames};
use crate::vulkan::codec::Codec;
use crate::wire::{self, DeviceFacts, Kind};
use crate::{Allocator, Hook, array, guard, guarded, parent};

/// SPIR-V that the program has given: as a module, inline in a stage, or for a shader object.
#[derive(Default)]
pub struct Module {
    pub facts: ModuleFacts,
    pub name: GivenName,
    /// These two are kept only where the parent chooses among commands.
    pub original: Vec<u8>,
    pub lowered: Option<Vec<u32>>,
}

/// What the parent makes of a module.
#[derive(Default)]
pub struct Answer {
    pub facts: ModuleFacts,
    /// None if the module goes to the driver as it is.
    pub lowered: Option<Vec<u32>>,
}

impl Module {
    /// With what to give the driver in its place.
    pub unsafe fn new(device: &Device, code: *const c_void, size: usize) -> (Self, Option<Vec<u32>>) {
        if size > wire::LARGEST_MODULE {
            report_unlowered(device, "it is past the limit of 256 MiB");
            return Default::default();
        }
        let code: &[u8] = array(code.cast(), size as u32);
        let Answer { facts, lowered } = ask(device, code, None);
        let (original, kept) =
            if device.chooses() { (code.to_vec(), lowered.clone()) } else { Default::default() };
        (Self { facts, name: GivenName::default(), original, lowered: kept }, lowered)
    }
}

/// `chosen_as` is for a module that a chosen command runs.
pub fn ask(device: &Device, code: &[u8], chosen_as: Option<StageNames>) -> Answer {
    let facts = DeviceFacts { can_defer: device.can_defer(), ..device.target };
    let parts = [&facts.to_bytes(), &chosen_as.to_bytes(), code];
    // A program that is out of descriptors, or has entered a sandbox, can open no new connection.
    let ask_by_ring =
        |cause| device.ring.as_ref().and_then(|ring| ring.ask(Kind::Module, &parts)).ok_or(cause);
    let reply = parent::ask(Kind::Module, &parts).or_else(ask_by_ring);
    let report = |cause: &_| report_unlowered(device, &format!("the program cannot reach vkprintf: {cause}"));
    let reply = reply.inspect_err(report).unwrap_or_default();
    let mut code = &reply[..];
    let facts = ModuleFacts::take(&mut code).unwrap_or_default();
    device.has_writers.fetch_or(!code.is_empty(), Ordering::Relaxed);
    device.has_listeners.fetch_or(facts.hears_aborts, Ordering::Relaxed);
    device.command_buffers.note_a_module();
    device.has_askers.fetch_or(facts.asks_for_command, Ordering::Relaxed);
    Answer { facts, lowered: (!code.is_empty()).then(|| wire::words_of(code)) }
}

pub fn report_unlowered(device: &Device, cause: &str) {
    device.report_lost(&format!("a module was left as it was, and will print nothing: {cause}"));
}

pub fn hook(name: &[u8]) -> Option<Hook> {
    Some(match name {
        b"vkCreateShaderModule" => create as _,
        b"vkDestroyShaderModule" => destroy as _,
        _ => return None,
    })
}

unsafe extern "system" fn create(
    handle: vk::Device,
    info: *const vk::ShaderModuleCreateInfo,
    allocator: Allocator,
    created: *mut vk::ShaderModule,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        let (module, lowered) = Module::new(&device, (*info).p_code.cast(), (*info).code_size);
        let info = lowered.as_ref().map_or(*info, |words| (*info).code(words));
        let result = (device.below.fp_v1_0().create_shader_module)(handle, &info, allocator, created);
        if result == vk::Result::SUCCESS {
            device.modules.insert(*created, module);
        }
        result
    })
}

unsafe extern "system" fn destroy(handle: vk::Device, module: vk::ShaderModule, allocator: Allocator) {
    guard((), || {
        let device = DEVICES.of(handle);
        device.modules.remove(module);
        (device.below.fp_v1_0().destroy_shader_module)(handle, module, allocator);
    })
}
