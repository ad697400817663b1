//! A draw's fixed state: that of a run's own draws, the features that any needs, and a pipeline with it.

use ash::vk::{self, BlendFactor as Factor, PrimitiveTopology as Topology};

use crate::vulkan::state::{Blend, DrawState, StencilFace};

impl Blend {
    pub const NONE: Self = Self { enable: false, color: [0; 3], alpha: [0; 3], write_mask: 0xf };
    pub const ALPHA: Self = Self::adding([Factor::SRC_ALPHA, Factor::ONE], Factor::ONE_MINUS_SRC_ALPHA);
    pub const ADD: Self = Self::adding([Factor::ONE; 2], Factor::ONE);

    /// The source has one factor for its colour, and another for its alpha.
    const fn adding([of_colour, of_alpha]: [Factor; 2], destination: Factor) -> Self {
        let (destination, add) = (destination.as_raw(), vk::BlendOp::ADD.as_raw());
        Self {
            enable: true,
            color: [of_colour.as_raw(), destination, add],
            alpha: [of_alpha.as_raw(), destination, add],
            ..Self::NONE
        }
    }
}

impl DrawState {
    /// A list of triangles over the whole target, none of which is culled, where the nearest or the latest wins.
    pub fn plain([width, height]: [u32; 2], has_depth: bool) -> Self {
        Self {
            topology: Topology::TRIANGLE_LIST.as_raw(),
            viewport: [0.0, 0.0, width as f32, height as f32, 0.0, 1.0],
            scissor: [0, 0, width, height],
            line_width: 1.0,
            samples: 1,
            sample_mask: u32::MAX,
            depth_test: has_depth,
            depth_write: has_depth,
            depth_compare_op: vk::CompareOp::LESS_OR_EQUAL.as_raw(),
            ..Self::default()
        }
    }

    /// The features that it needs.
    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        let topology = Topology::from_raw(self.topology);
        let has_adjacency = topology >= Topology::LINE_LIST_WITH_ADJACENCY;
        let lists = [
            Topology::POINT_LIST,
            Topology::LINE_LIST,
            Topology::TRIANGLE_LIST,
            Topology::LINE_LIST_WITH_ADJACENCY,
            Topology::TRIANGLE_LIST_WITH_ADJACENCY,
        ];
        let mut factors = self
            .blends
            .iter()
            .filter(|one| one.enable)
            .flat_map(|one| one.color[..2].iter().chain(&one.alpha[..2]));
        let all = [
            ("geometryShader", has_adjacency),
            ("primitiveTopologyListRestart", self.primitive_restart && lists.contains(&topology)),
            ("depthClipControl", self.negative_one_to_one),
            ("fillModeNonSolid", self.polygon_mode != vk::PolygonMode::FILL.as_raw()),
            ("provokingVertexLast", self.last_vertex_provokes),
            ("wideLines", self.line_width != 1.0),
            ("rectangularLines", self.line_mode == vk::LineRasterizationModeEXT::RECTANGULAR.as_raw()),
            ("bresenhamLines", self.line_mode == vk::LineRasterizationModeEXT::BRESENHAM.as_raw()),
            ("smoothLines", self.line_mode == vk::LineRasterizationModeEXT::RECTANGULAR_SMOOTH.as_raw()),
            ("depthClamp", self.depth_clamp),
            ("depthClipEnable", self.depth_clip.is_some()),
            ("depthBiasClamp", self.depth_bias_enable && self.depth_bias[1] != 0.0),
            ("sampleRateShading", self.min_sample_shading.is_some()),
            ("alphaToOne", self.alpha_to_one),
            ("depthBounds", self.depth_bounds_test),
            ("logicOp", self.logic_op_enable),
            ("dualSrcBlend", factors.any(|&factor| factor >= Factor::SRC1_COLOR.as_raw())),
        ];
        all.into_iter().filter(|(_, is_needed)| *is_needed).map(|(name, _)| name)
    }

    /// Gives `create` the info with all of this state, for so many colour targets. The scissor is dynamic.
    pub(super) fn with_info<T>(
        &self,
        targets: usize,
        create: impl FnOnce(vk::GraphicsPipelineCreateInfo) -> T,
    ) -> T {
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(Topology::from_raw(self.topology))
            .primitive_restart_enable(self.primitive_restart);
        let [x, y, width, height, min_depth, max_depth] = self.viewport;
        let viewports = [vk::Viewport { x, y, width, height, min_depth, max_depth }];
        let mut viewport =
            vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissor_count(1);
        let mut control =
            vk::PipelineViewportDepthClipControlCreateInfoEXT::default().negative_one_to_one(true);
        if self.negative_one_to_one {
            viewport = viewport.push_next(&mut control);
        }
        let dynamic =
            vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[vk::DynamicState::SCISSOR]);

        let mut raster = self.rasterization();
        let mut clip = vk::PipelineRasterizationDepthClipStateCreateInfoEXT::default()
            .depth_clip_enable(self.depth_clip == Some(true));
        let mut lines = vk::PipelineRasterizationLineStateCreateInfoEXT::default()
            .line_rasterization_mode(vk::LineRasterizationModeEXT::from_raw(self.line_mode));
        let mut provoking = vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT::default()
            .provoking_vertex_mode(vk::ProvokingVertexModeEXT::LAST_VERTEX);
        if self.depth_clip.is_some() {
            raster = raster.push_next(&mut clip);
        }
        if self.line_mode != 0 {
            raster = raster.push_next(&mut lines);
        }
        if self.last_vertex_provokes {
            raster = raster.push_next(&mut provoking);
        }
        let mask = [self.sample_mask, u32::MAX];
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(self.samples))
            .sample_mask(&mask)
            .sample_shading_enable(self.min_sample_shading.is_some())
            .min_sample_shading(self.min_sample_shading.unwrap_or(0.0))
            .alpha_to_coverage_enable(self.alpha_to_coverage)
            .alpha_to_one_enable(self.alpha_to_one);
        let tests = self.tests();
        let blends = Vec::from_iter(
            (0..targets).map(|location| blend_of(self.blends.get(location).unwrap_or(&Blend::NONE))),
        );
        let blend = vk::PipelineColorBlendStateCreateInfo::default()
            .attachments(&blends)
            .logic_op_enable(self.logic_op_enable)
            .logic_op(vk::LogicOp::from_raw(self.logic_op))
            .blend_constants(self.blend_constants);
        create(
            vk::GraphicsPipelineCreateInfo::default()
                .input_assembly_state(&assembly)
                .viewport_state(&viewport)
                .dynamic_state(&dynamic)
                .rasterization_state(&raster)
                .multisample_state(&samples)
                .depth_stencil_state(&tests)
                .color_blend_state(&blend),
        )
    }

    fn rasterization<'a>(&self) -> vk::PipelineRasterizationStateCreateInfo<'a> {
        let [constant, clamp, slope] = if self.depth_bias_enable { self.depth_bias } else { [0.0; 3] };
        vk::PipelineRasterizationStateCreateInfo::default()
            .rasterizer_discard_enable(self.rasterizer_discard)
            .polygon_mode(vk::PolygonMode::from_raw(self.polygon_mode))
            .cull_mode(vk::CullModeFlags::from_raw(self.cull_mode))
            .front_face(vk::FrontFace::from_raw(self.front_face))
            .line_width(self.line_width)
            .depth_clamp_enable(self.depth_clamp)
            .depth_bias_enable(self.depth_bias_enable)
            .depth_bias_constant_factor(constant)
            .depth_bias_clamp(clamp)
            .depth_bias_slope_factor(slope)
    }

    fn tests<'a>(&self) -> vk::PipelineDepthStencilStateCreateInfo<'a> {
        let [front, back] =
            self.stencil.map(|StencilFace { ops, compare_op, compare_mask, write_mask, reference }| {
                let ([fail_op, pass_op, depth_fail_op], compare_op) =
                    (ops.map(vk::StencilOp::from_raw), vk::CompareOp::from_raw(compare_op));
                vk::StencilOpState {
                    fail_op,
                    pass_op,
                    depth_fail_op,
                    compare_op,
                    compare_mask,
                    write_mask,
                    reference,
                }
            });
        vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(self.depth_test)
            .depth_write_enable(self.depth_write)
            .depth_compare_op(vk::CompareOp::from_raw(self.depth_compare_op))
            .depth_bounds_test_enable(self.depth_bounds_test)
            .min_depth_bounds(self.depth_bounds[0])
            .max_depth_bounds(self.depth_bounds[1])
            .stencil_test_enable(self.stencil_test)
            .front(front)
            .back(back)
    }
}

fn blend_of(&Blend { enable, color, alpha, write_mask }: &Blend) -> vk::PipelineColorBlendAttachmentState {
    vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(enable)
        .src_color_blend_factor(Factor::from_raw(color[0]))
        .dst_color_blend_factor(Factor::from_raw(color[1]))
        .color_blend_op(vk::BlendOp::from_raw(color[2]))
        .src_alpha_blend_factor(Factor::from_raw(alpha[0]))
        .dst_alpha_blend_factor(Factor::from_raw(alpha[1]))
        .alpha_blend_op(vk::BlendOp::from_raw(alpha[2]))
        .color_write_mask(vk::ColorComponentFlags::from_raw(write_mask))
}
