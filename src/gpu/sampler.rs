//! Makes a sampler of its state.

use std::sync::Arc;

use ash::vk;

use super::Context;
use super::context::Owned;
use crate::Result;
use crate::vulkan::state::SamplerState;

impl SamplerState {
    /// The features that it needs.
    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        let mirrors_once =
            self.address_modes.contains(&vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE.as_raw());
        let all = [
            ("samplerAnisotropy", self.max_anisotropy.is_some()),
            ("samplerMirrorClampToEdge", mirrors_once),
            ("samplerFilterMinmax", self.reduction_mode != 0),
            ("customBorderColors", self.custom_border.is_some()),
            ("customBorderColorWithoutFormat", self.custom_border.is_some()),
            ("nonSeamlessCubeMap", self.non_seamless_cube),
        ];
        all.into_iter().filter(|(_, is_needed)| *is_needed).map(|(name, _)| name)
    }

    pub fn is_linear(&self) -> bool {
        [self.mag_filter, self.min_filter].contains(&vk::Filter::LINEAR.as_raw())
    }
}

pub fn create(context: &Arc<Context>, state: &SamplerState) -> Result<Owned<vk::Sampler>> {
    let (limits, [u, v, w]) =
        (&context.adapter.limits, state.address_modes.map(vk::SamplerAddressMode::from_raw));
    let seams = if state.non_seamless_cube {
        vk::SamplerCreateFlags::NON_SEAMLESS_CUBE_MAP_EXT
    } else {
        Default::default()
    };
    let mut info = vk::SamplerCreateInfo::default()
        .flags(seams)
        .mag_filter(vk::Filter::from_raw(state.mag_filter))
        .min_filter(vk::Filter::from_raw(state.min_filter))
        .mipmap_mode(vk::SamplerMipmapMode::from_raw(state.mipmap_mode))
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(w)
        .mip_lod_bias(state.lod_bias.clamp(-limits.max_sampler_lod_bias, limits.max_sampler_lod_bias))
        .min_lod(state.lod_range[0])
        .max_lod(state.lod_range[1])
        .anisotropy_enable(state.max_anisotropy.is_some())
        .max_anisotropy(state.max_anisotropy.unwrap_or(0.0).min(limits.max_sampler_anisotropy))
        .compare_enable(state.compare_op.is_some())
        .compare_op(vk::CompareOp::from_raw(state.compare_op.unwrap_or(0)))
        .border_color(vk::BorderColor::from_raw(state.border_color))
        .unnormalized_coordinates(state.unnormalized);
    let mut reduction = vk::SamplerReductionModeCreateInfo::default()
        .reduction_mode(vk::SamplerReductionMode::from_raw(state.reduction_mode));
    if state.reduction_mode != 0 {
        info = info.push_next(&mut reduction);
    }
    let mut border = state.custom_border.map(|uint32| {
        vk::SamplerCustomBorderColorCreateInfoEXT::default()
            .custom_border_color(vk::ClearColorValue { uint32 })
    });
    if let Some(border) = &mut border {
        info = info.push_next(border);
    }
    // SAFETY: the create info lives through the call, and the device has its features.
    context.own(unsafe { context.device.create_sampler(&info, None) }, "create a sampler")
}
