//! What Vulkan's registry says of features, extensions, capabilities and structures, and what the layer shares
//! with the rest. Only `samples` calls Vulkan.
//!
//! `scripts/vulkan-tables` makes the tables from `vk.xml`.

#![cfg_attr(
    not(feature = "gpu"),
    allow(dead_code, reason = "only a device needs more than the capabilities")
)]

#[cfg(feature = "gpu")]
#[cfg_attr(not(has_layer), allow(dead_code, reason = "only the layer's parent sends anything"))]
pub mod codec;
#[cfg(feature = "gpu")]
pub mod resources;
#[cfg(feature = "gpu")]
#[allow(unsafe_code)]
pub mod samples;
#[cfg(feature = "gpu")]
pub mod state;
#[cfg(feature = "gpu")]
mod structures;
mod tables;
#[cfg(feature = "gpu")]
pub mod texels;

use std::ops::Range;

#[cfg(feature = "gpu")]
pub use structures::structure_size;
pub use tables::{CAPABILITIES, GROUPS};
#[cfg(feature = "gpu")]
pub use tables::{EXTENSIONS, SPIRV_EXTENSIONS};

use crate::spirv::Capability;

/// One of Vulkan's feature structures.
pub struct Group {
    pub structure_type: i32,
    /// The minor versions of Vulkan in which it is the place of its features.
    pub versions: Range<u32>,
    extensions: &'static str,
    members: &'static str,
}

const fn group(
    structure_type: i32,
    versions: Range<u32>,
    extensions: &'static str,
    members: &'static str,
) -> Group {
    Group { structure_type, versions, extensions, members }
}

impl Group {
    /// Any one of them brings it. A core structure has none.
    pub fn extensions(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.extensions.split_whitespace()
    }

    pub fn is_core(&self) -> bool {
        self.extensions().next().is_none()
    }

    /// The names of its features, in order.
    pub fn members(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.members.split(' ')
    }
}

/// A capability that features allow.
pub struct CapabilityRow {
    name: &'static str,
    /// Whether a device has it only through a feature, and not by its version or a property.
    pub needs_a_feature: bool,
    /// The group and name of each. Any one will do.
    pub features: &'static [(usize, &'static str)],
}

const fn capability(
    name: &'static str,
    needs_a_feature: bool,
    features: &'static [(usize, &'static str)],
) -> CapabilityRow {
    CapabilityRow { name, needs_a_feature, features }
}

impl CapabilityRow {
    /// None if it is newer than the SPIR-V grammar.
    pub fn capability(&self) -> Option<Capability> {
        self.name.parse().ok()
    }
}
