//! Device features by their Vulkan names, such as `shaderFloat64`.
//!
//! Every feature structure is a type, a link and then booleans, so one shape serves for them all.

use std::ffi::c_void;
use std::ops::Range;

use ash::vk;

use super::tables::GROUPS;

/// More than any structure has.
const MOST_MEMBERS: usize = 64;

/// One of Vulkan's feature structures.
pub struct Group {
    structure_type: vk::StructureType,
    /// The minor versions of Vulkan in which it is the place of its features.
    pub versions: Range<u32>,
    extensions: &'static str,
    members: &'static str,
}

/// A capability's name, whether a device has it only through a feature, and the group and name of
/// each feature that allows it.
pub type CapabilityRow = (&'static str, bool, &'static [(usize, &'static str)]);

pub const fn group(ty: i32, versions: Range<u32>, extensions: &'static str, members: &'static str) -> Group {
    Group { structure_type: vk::StructureType::from_raw(ty), versions, extensions, members }
}

impl Group {
    /// Any one of them brings it. A core structure has none.
    pub fn extensions(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.extensions.split_whitespace()
    }
}

/// Features are ordered as their groups are: core's first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feature {
    pub group: usize,
    member: usize,
    pub name: &'static str,
}

impl Feature {
    /// Whether it has this name, whatever the case and underscores.
    pub fn goes_by(self, name: &str) -> bool {
        fn letters(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
        }
        letters(self.name).eq(letters(name))
    }
}

pub fn of_group(group: usize) -> impl Iterator<Item = Feature> {
    GROUPS[group].members.split(' ').enumerate().map(move |(member, name)| Feature { group, member, name })
}

pub fn all() -> impl Iterator<Item = Feature> {
    (0..GROUPS.len()).flat_map(of_group)
}

#[repr(C)]
struct Structure {
    structure_type: vk::StructureType,
    next: *mut c_void,
    flags: [vk::Bool32; MOST_MEMBERS],
}

/// Feature structures for some groups, linked for a call to Vulkan.
pub struct Chain {
    groups: Vec<usize>,
    structures: Vec<Structure>,
}

impl Chain {
    /// The core group is always included.
    pub fn new(includes: impl Fn(usize) -> bool) -> Self {
        let groups: Vec<usize> = (0..GROUPS.len()).filter(|&group| group == 0 || includes(group)).collect();
        let blank = |&group: &usize| Structure {
            structure_type: GROUPS[group].structure_type,
            next: std::ptr::null_mut(),
            flags: [0; MOST_MEMBERS],
        };
        Self { structures: groups.iter().map(blank).collect(), groups }
    }

    pub fn flag(&mut self, Feature { group, member, .. }: Feature) -> Option<&mut vk::Bool32> {
        let structure = &mut self.structures[self.groups.binary_search(&group).ok()?];
        Some(&mut structure.flags[member])
    }

    /// The head, which is good until the chain is next used.
    pub fn link(&mut self) -> *mut vk::PhysicalDeviceFeatures2<'static> {
        let first = self.structures.as_mut_ptr();
        for index in 1..self.structures.len() {
            // SAFETY: both indices are inside the vector.
            unsafe { (*first.add(index - 1)).next = first.add(index).cast() };
        }
        first.cast()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_agree_with_ash_and_every_structure_fits_a_chain() {
        let place = |name: &str| {
            let feature = all().find(|feature| feature.name == name).unwrap();
            (
                GROUPS[feature.group].structure_type,
                std::mem::offset_of!(Structure, flags) + 4 * feature.member,
            )
        };
        use vk::StructureType as Type;
        let address = std::mem::offset_of!(vk::PhysicalDeviceVulkan12Features, buffer_device_address);
        assert_eq!(place("bufferDeviceAddress"), (Type::PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, address));
        let double = std::mem::offset_of!(vk::PhysicalDeviceFeatures2, features.shader_float64);
        assert_eq!(place("shaderFloat64"), (Type::PHYSICAL_DEVICE_FEATURES_2, double));
        let mesh = std::mem::offset_of!(vk::PhysicalDeviceMeshShaderFeaturesEXT, mesh_shader);
        assert_eq!(place("meshShader"), (Type::PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, mesh));
        assert!(all().all(|feature| feature.member < MOST_MEMBERS));
    }
}
