//! The subgroup sizes that a device can really give.

use ash::vk;

use super::Stages;
use crate::quirks::Quirks;

#[derive(Clone, Debug)]
pub struct Subgroups {
    /// What a shader gets that asks for none.
    pub default: u32,
    /// Whether the device says that this is larger than it is.
    pub is_overstated: bool,
    /// From the least up.
    sizes: Vec<u32>,
    /// Those that may ask for one of several.
    choosing_stages: Stages,
    /// In a workgroup that asks for a size.
    pub most_in_a_workgroup: u32,
}

impl Subgroups {
    /// `control` is of a device with the feature `subgroupSizeControl`.
    pub(super) fn new(
        claimed: u32,
        control: Option<vk::PhysicalDeviceSubgroupSizeControlProperties>,
        quirks: Quirks,
    ) -> Self {
        let default = quirks.widest_subgroup.map_or(claimed, |widest| claimed.min(widest));
        let control = control.filter(|control| control.min_subgroup_size < control.max_subgroup_size);
        let (least, most) =
            control.map_or((default, default), |one| (one.min_subgroup_size, one.max_subgroup_size));
        Self {
            default,
            is_overstated: default != claimed,
            sizes: (0..u32::BITS)
                .map(|power| 1 << power)
                .filter(|size| (least..=most).contains(size))
                .collect(),
            choosing_stages: control.map_or(Stages::empty(), |control| control.required_subgroup_size_stages),
            most_in_a_workgroup: control.map_or(u32::MAX, |control| control.max_compute_workgroup_subgroups),
        }
    }

    /// Whether a pipeline must ask for a size, to be sure of it.
    pub fn vary(&self) -> bool {
        self.sizes.len() > 1
    }

    /// Those that a stage can be sure of. Where sizes vary and it may not ask, there is none.
    pub fn sizes_for(&self, stage: Stages) -> &[u32] {
        if !self.vary() || self.choosing_stages.contains(stage) { &self.sizes } else { &[] }
    }
}
