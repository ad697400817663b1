//! Draws one triangle, patch or mesh into 2 by 2 pixels that have no attachment.

use ash::ext::{mesh_shader, shader_object};
use ash::prelude::VkResult;
use ash::vk::{self, GraphicsPipelineLibraryFlagsEXT as Parts, ShaderStageFlags as Stages};

use crate::gpu::Gpu;
use crate::shaders::{self, Shader, Way};

const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;
const AREA: vk::Rect2D =
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: vk::Extent2D { width: 2, height: 2 } };
const VIEWPORT: vk::Viewport =
    vk::Viewport { x: 0.0, y: 0.0, width: 2.0, height: 2.0, min_depth: 0.0, max_depth: 1.0 };
const SAMPLES: vk::SampleCountFlags = vk::SampleCountFlags::TYPE_1;

/// The shaders are in the order of their stages, and the last is the fragment shader.
pub unsafe fn triangle(gpu: &Gpu, paths: &[&str], value: u32) -> VkResult<()> {
    let shaders: Vec<Shader> = paths.iter().map(|path| Shader::read(path)).collect();
    let draw = |commands: vk::CommandBuffer| {
        gpu.feed(commands, POINT, &[value]);
        if has(&shaders, Stages::MESH_EXT) {
            mesh_shader::Device::new(&gpu.instance, &gpu.device).cmd_draw_mesh_tasks(commands, 1, 1, 1);
        } else {
            gpu.device.cmd_draw(commands, 3, 1, 0, 0);
        }
    };
    if gpu.way.has_pipelines() {
        with_a_pipeline(gpu, &shaders, draw)
    } else {
        with_objects(gpu, &shaders, draw)
    }
}

fn has(shaders: &[Shader], stage: Stages) -> bool {
    shaders.iter().any(|shader| shader.stage == stage)
}

unsafe fn with_a_pipeline(
    gpu: &Gpu,
    shaders: &[Shader],
    draw: impl FnOnce(vk::CommandBuffer),
) -> VkResult<()> {
    let device = &gpu.device;
    let subpasses = [vk::SubpassDescription::default()];
    let pass = device.create_render_pass(&vk::RenderPassCreateInfo::default().subpasses(&subpasses), None)?;
    let info = vk::FramebufferCreateInfo::default().render_pass(pass).width(2).height(2).layers(1);
    let framebuffer = device.create_framebuffer(&info, None)?;
    gpu.at_the_end(move |device| {
        device.destroy_framebuffer(framebuffer, None);
        device.destroy_render_pass(pass, None);
    });
    let pipeline = pipeline(gpu, shaders, pass)?;
    gpu.wait(gpu.start(|commands| {
        let info =
            vk::RenderPassBeginInfo::default().render_pass(pass).framebuffer(framebuffer).render_area(AREA);
        device.cmd_begin_render_pass(commands, &info, vk::SubpassContents::INLINE);
        device.cmd_bind_pipeline(commands, POINT, pipeline);
        draw(commands);
        device.cmd_end_render_pass(commands);
    })?)
}

unsafe fn pipeline(gpu: &Gpu, shaders: &[Shader], pass: vk::RenderPass) -> VkResult<vk::Pipeline> {
    let has_patches = has(shaders, Stages::TESSELLATION_CONTROL);
    let topology =
        if has_patches { vk::PrimitiveTopology::PATCH_LIST } else { vk::PrimitiveTopology::TRIANGLE_LIST };
    let input = vk::PipelineVertexInputStateCreateInfo::default();
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
    let patches = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(3);
    let viewports = vk::PipelineViewportStateCreateInfo::default().viewports(&[VIEWPORT]).scissors(&[AREA]);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(SAMPLES);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default();
    let blending = vk::PipelineColorBlendStateCreateInfo::default();
    let state = vk::GraphicsPipelineCreateInfo::default()
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .tessellation_state(&patches)
        .viewport_state(&viewports)
        .rasterization_state(&rasterization)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blending)
        .layout(gpu.layout)
        .render_pass(pass);
    let create = |info: vk::GraphicsPipelineCreateInfo| {
        gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
    };
    if gpu.way != Way::Library {
        return shaders::pipeline(gpu, shaders, |stages| create(state.stages(stages)));
    }

    let part = |shaders: &[Shader], parts: Parts| {
        shaders::pipeline(gpu, shaders, |stages| {
            let mut parts = vk::GraphicsPipelineLibraryCreateInfoEXT::default().flags(parts);
            create(state.stages(stages).flags(vk::PipelineCreateFlags::LIBRARY_KHR).push_next(&mut parts))
        })
    };
    let (geometry, fragment) = shaders.split_at(shaders.len() - 1);
    let libraries = [
        part(geometry, Parts::VERTEX_INPUT_INTERFACE | Parts::PRE_RASTERIZATION_SHADERS)?,
        part(fragment, Parts::FRAGMENT_SHADER | Parts::FRAGMENT_OUTPUT_INTERFACE)?,
    ];
    let mut links = vk::PipelineLibraryCreateInfoKHR::default().libraries(&libraries);
    shaders::pipeline(gpu, &[], |_| {
        create(vk::GraphicsPipelineCreateInfo::default().layout(gpu.layout).push_next(&mut links))
    })
}

/// For a vertex shader and a fragment shader.
unsafe fn with_objects(gpu: &Gpu, shaders: &[Shader], draw: impl FnOnce(vk::CommandBuffer)) -> VkResult<()> {
    let (device, objects) = (&gpu.device, shader_object::Device::new(&gpu.instance, &gpu.device));
    let made = [shaders[0].object(gpu, Stages::FRAGMENT)?, shaders[1].object(gpu, Stages::empty())?];
    gpu.wait(gpu.start(|commands| {
        device.cmd_begin_rendering(commands, &vk::RenderingInfo::default().render_area(AREA).layer_count(1));
        objects.cmd_bind_shaders(commands, &[Stages::VERTEX, Stages::FRAGMENT], &made);
        objects.cmd_set_vertex_input(commands, &[], &[]);
        objects.cmd_set_primitive_topology(commands, vk::PrimitiveTopology::TRIANGLE_LIST);
        objects.cmd_set_primitive_restart_enable(commands, false);
        objects.cmd_set_viewport_with_count(commands, &[VIEWPORT]);
        objects.cmd_set_scissor_with_count(commands, &[AREA]);
        objects.cmd_set_rasterizer_discard_enable(commands, false);
        objects.cmd_set_polygon_mode(commands, vk::PolygonMode::FILL);
        objects.cmd_set_cull_mode(commands, vk::CullModeFlags::NONE);
        objects.cmd_set_front_face(commands, vk::FrontFace::CLOCKWISE);
        objects.cmd_set_rasterization_samples(commands, SAMPLES);
        objects.cmd_set_sample_mask(commands, SAMPLES, &[u32::MAX]);
        objects.cmd_set_alpha_to_coverage_enable(commands, false);
        objects.cmd_set_depth_test_enable(commands, false);
        objects.cmd_set_depth_write_enable(commands, false);
        objects.cmd_set_depth_bias_enable(commands, false);
        objects.cmd_set_stencil_test_enable(commands, false);
        draw(commands);
        device.cmd_end_rendering(commands);
    })?)
}
