//! naga declares the ray query extensions for a module that mentions their types, even once the entry
//! point that used them is gone. A device would be asked for them in vain.

use crate::ir::Shader;
use crate::spirv::Capability;

const EXTENSIONS: [(&str, Capability); 2] = [
    ("SPV_KHR_ray_query", Capability::RayQueryKHR),
    ("SPV_KHR_ray_tracing_position_fetch", Capability::RayQueryPositionFetchKHR),
];

pub fn mend(shader: &mut Shader) {
    let traces_rays = shader.preamble.has_capability(Capability::RayTracingKHR);
    for (extension, capability) in EXTENSIONS {
        if !traces_rays && !shader.preamble.has_capability(capability) {
            shader.preamble.remove_extension(extension);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn is_still_needed() {
        let shader = super::super::from_naga(
            "enable wgpu_ray_query; fn unused(ray: RayDesc) {} @compute @workgroup_size(1) fn main() {}",
        );
        assert!(shader.preamble.extensions().any(|name| name == "SPV_KHR_ray_query"));
    }
}
