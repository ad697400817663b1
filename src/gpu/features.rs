//! Device features by their Vulkan names, such as `shaderFloat64`.
//!
//! Every feature structure is a type, a link and then booleans, so one shape serves for them all.

use ash::vk;

use crate::vulkan::{self, GROUPS};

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
    GROUPS[group].members().enumerate().map(move |(member, name)| Feature { group, member, name })
}

pub fn all() -> impl Iterator<Item = Feature> {
    (0..GROUPS.len()).flat_map(of_group)
}

/// Feature structures for some groups, linked for a call to Vulkan.
pub struct Chain {
    groups: Vec<usize>,
    /// Each has its own size, in units that align its link.
    structures: Vec<Vec<u64>>,
}

impl Chain {
    /// The core group is always included.
    pub fn new(includes: impl Fn(usize) -> bool) -> Self {
        let groups: Vec<usize> = (0..GROUPS.len()).filter(|&group| group == 0 || includes(group)).collect();
        let blank = |&group: &usize| {
            let size = vulkan::structure_size(GROUPS[group].structure_type)
                .expect("the tables have every group's size");
            vec![0; size.div_ceil(size_of::<u64>())]
        };
        Self { structures: groups.iter().map(blank).collect(), groups }
    }

    pub fn flag(&mut self, Feature { group, member, .. }: Feature) -> Option<&mut vk::Bool32> {
        let structure = &mut self.structures[self.groups.binary_search(&group).ok()?];
        let words: &mut [vk::Bool32] = bytemuck::cast_slice_mut(structure);
        words.get_mut(size_of::<vk::BaseOutStructure>() / size_of::<vk::Bool32>() + member)
    }

    /// The head, which is good until the chain is next used.
    pub fn link(&mut self) -> *mut vk::PhysicalDeviceFeatures2<'static> {
        let mut next: *mut vk::BaseOutStructure = std::ptr::null_mut();
        for (structure, &group) in self.structures.iter_mut().zip(&self.groups).rev() {
            let s_type = vk::StructureType::from_raw(GROUPS[group].structure_type);
            let head: *mut vk::BaseOutStructure = structure.as_mut_ptr().cast();
            // SAFETY: every structure is aligned for these two members and starts with them.
            unsafe { head.write(vk::BaseOutStructure { s_type, p_next: next, ..Default::default() }) };
            next = head;
        }
        next.cast()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_lands_where_ash_has_it() {
        let named = |name: &str| all().find(|feature| feature.name == name).unwrap();
        let wanted = ["shaderFloat64", "bufferDeviceAddress", "meshShader"].map(named);
        let mut chain = Chain::new(|group| wanted.iter().any(|feature| feature.group == group));
        wanted.into_iter().for_each(|feature| *chain.flag(feature).unwrap() = vk::TRUE);
        // SAFETY: the chain has these three structures, in this order, if the tables are right.
        let (core, v12, mesh) = unsafe {
            let core = &*chain.link();
            let v12 = &*core.p_next.cast::<vk::PhysicalDeviceVulkan12Features>();
            (core, v12, &*v12.p_next.cast::<vk::PhysicalDeviceMeshShaderFeaturesEXT>())
        };
        assert_eq!(mesh.s_type, vk::StructureType::PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT);
        assert_eq!(
            [core.features.shader_float64, v12.buffer_device_address, mesh.mesh_shader, mesh.task_shader],
            [1, 1, 1, 0]
        );

        let mut whole = Chain::new(|_| true);
        assert!(all().all(|feature| whole.flag(feature).is_some()));
    }

    #[test]
    fn sizes_agree_with_ash() {
        fn agrees<T: vk::TaggedStructure>() -> bool {
            vulkan::structure_size(T::STRUCTURE_TYPE.as_raw()) == Some(size_of::<T>())
        }
        assert!(agrees::<vk::PhysicalDeviceFeatures2>() && agrees::<vk::PhysicalDeviceVulkan13Features>());
        assert!(agrees::<vk::DeviceGroupDeviceCreateInfo>() && agrees::<vk::ShaderModuleCreateInfo>());
        assert!(
            agrees::<vk::PhysicalDeviceVulkan12Properties>()
                && agrees::<vk::DebugUtilsMessengerCreateInfoEXT>()
        );
        assert_eq!(vulkan::structure_size(-1), None);
    }
}
