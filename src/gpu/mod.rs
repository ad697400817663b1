//! Vulkan behind owning types. This module takes words and a plain [`Workload`], never IR.
//!
//! Each object has one owner that destroys it. The exception is a dispatch that never ends:
//! destroying anything it uses would block or crash, so all of it is leaked.

mod adapter;
mod atomics;
mod context;
mod depth_copy;
mod descriptors;
mod dispatch;
mod draw;
mod draw_state;
mod enable;
mod features;
mod host_memory;
mod host_pages;
mod image;
mod instance;
mod lifecycle;
mod loader;
mod log;
mod memory;
mod patch;
mod pipeline;
mod resources;
mod sampler;
mod samples;
mod scratch;
mod subgroups;
mod transfers;
mod workload;

pub use adapter::Adapter;
#[cfg(feature = "cli")]
pub use adapter::{is_vulkan_name, vulkan_names};
pub use ash::vk::{DescriptorType, ShaderStageFlags as Stages};
pub use context::Context;
pub use depth_copy::DepthCopy;
pub use dispatch::{Ending, Execution, Part};
pub use instance::Instance;
#[cfg(all(feature = "cli", target_os = "linux"))]
pub use loader::preload_drivers;
pub use log::{LogBuffer, LogMemory};
pub use scratch::Scratch;
pub use transfers::Download;
pub use workload::{
    Attribute, Binding, Blob, Constants, Descriptor, Draw, Mesh, Patch, PatchValue, PipelineDescription,
    Region, StageDescription, StepParameters, Work, Workload,
};

use crate::diagnostic::error;
use crate::{Error, Result};

/// Turns a Vulkan result into this crate's, naming what was being done.
trait Doing<T> {
    fn doing(self, action: &str) -> Result<T>;
}

impl<T> Doing<T> for ash::prelude::VkResult<T> {
    fn doing(self, action: &str) -> Result<T> {
        self.map_err(|code| failure(action, code))
    }
}

fn failure(action: &str, code: ash::vk::Result) -> Error {
    match code {
        ash::vk::Result::ERROR_OUT_OF_HOST_MEMORY | ash::vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
            error!(Limit, "cannot {action}: that is past the limit of the device's memory ({code:?})")
        }
        _ => error!(Device, "cannot {action}: {code:?}"),
    }
}
