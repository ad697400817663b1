//! A draw's state: what its pipeline's create infos fix, and what calls have set for the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_void;

use ash::vk::{self, DynamicState as Dynamic, GraphicsPipelineLibraryFlagsEXT as Parts, StructureType};

use crate::calls::{Call, Name, Task};
use crate::pipelines::create::parts_of;
use crate::pipelines::{CreateInfo, Pipeline};
use crate::vulkan::state::{Blend, DrawState, StencilFace};
use crate::{array, chain};

pub const STIPPLE: &str = "stippled lines";
const CONSERVATIVE: &str = "conservative rasterization";
const SAMPLE_LOCATIONS: &str = "sample locations of its own";
const DISCARD_RECTANGLES: &str = "discard rectangles";
const SHADING_RATE: &str = "a fragment shading rate";
const VIEWPORTS: &str = "several viewports";

#[derive(Clone, Default)]
pub struct Settings {
    pub draw: DrawState,
    pub attributes: Vec<vk::VertexInputAttributeDescription>,
    /// These two are by binding. A divisor is only for one that goes by instance.
    pub strides: BTreeMap<u32, u64>,
    pub divisors: BTreeMap<u32, u32>,
    pub colour_writes: Vec<bool>,
    /// What is on that a capture has no place for.
    pub obstacles: BTreeSet<&'static str>,
}

fn on(flag: vk::Bool32) -> bool {
    flag != vk::FALSE
}

fn viewport(own: &vk::Viewport) -> [f32; 6] {
    [own.x, own.y, own.width, own.height, own.min_depth, own.max_depth]
}

pub fn rectangle(own: &vk::Rect2D) -> [u32; 4] {
    [own.offset.x.cast_unsigned(), own.offset.y.cast_unsigned(), own.extent.width, own.extent.height]
}

impl Settings {
    fn switch(&mut self, obstacle: &'static str, is_on: bool) {
        _ = if is_on { self.obstacles.insert(obstacle) } else { self.obstacles.remove(obstacle) };
    }

    /// Takes a call that sets dynamic state.
    pub unsafe fn follow(&mut self, call: Call) {
        if call.row.task != Task::State {
            return;
        }
        let (draw, flag, number) = (&mut self.draw, || on(call.get(0)), || call.get::<i32>(0));
        match call.row.name {
            Name::SetPrimitiveTopology => draw.topology = number(),
            Name::SetPrimitiveRestartEnable => draw.primitive_restart = flag(),
            Name::SetViewport if number() == 0 => draw.viewport = viewport(call.info(2)),
            Name::SetViewportWithCount => {
                draw.viewport = viewport(call.info(1));
                self.switch(VIEWPORTS, number() > 1);
            }
            Name::SetScissor if number() == 0 => draw.scissor = rectangle(call.info(2)),
            Name::SetScissorWithCount => draw.scissor = rectangle(call.info(1)),
            Name::SetDepthClipNegativeOneToOneEXT => draw.negative_one_to_one = flag(),
            Name::SetRasterizerDiscardEnable => draw.rasterizer_discard = flag(),
            Name::SetPolygonModeEXT => draw.polygon_mode = number(),
            Name::SetCullMode => draw.cull_mode = call.get(0),
            Name::SetFrontFace => draw.front_face = number(),
            Name::SetProvokingVertexModeEXT => draw.last_vertex_provokes = flag(),
            Name::SetLineWidth => draw.line_width = call.get(0),
            Name::SetLineRasterizationModeEXT => draw.line_mode = number(),
            Name::SetDepthClampEnableEXT => draw.depth_clamp = flag(),
            Name::SetDepthClipEnableEXT => draw.depth_clip = Some(flag()),
            Name::SetDepthBiasEnable => draw.depth_bias_enable = flag(),
            Name::SetDepthBias => draw.depth_bias = [0, 1, 2].map(|place| call.get(place)),
            Name::SetDepthBias2EXT if call.info::<vk::DepthBiasInfoEXT>(0).p_next.is_null() => {
                let info: &vk::DepthBiasInfoEXT = call.info(0);
                draw.depth_bias =
                    [info.depth_bias_constant_factor, info.depth_bias_clamp, info.depth_bias_slope_factor];
            }
            Name::SetRasterizationSamplesEXT => draw.samples = call.get(0),
            Name::SetSampleMaskEXT => {
                draw.sample_mask = call.get::<*const u32>(1).as_ref().map_or(u32::MAX, |&mask| mask)
            }
            Name::SetAlphaToCoverageEnableEXT => draw.alpha_to_coverage = flag(),
            Name::SetAlphaToOneEnableEXT => draw.alpha_to_one = flag(),
            Name::SetDepthTestEnable => draw.depth_test = flag(),
            Name::SetDepthWriteEnable => draw.depth_write = flag(),
            Name::SetDepthCompareOp => draw.depth_compare_op = number(),
            Name::SetDepthBoundsTestEnable => draw.depth_bounds_test = flag(),
            Name::SetDepthBounds => draw.depth_bounds = [call.get(0), call.get(1)],
            Name::SetStencilTestEnable => draw.stencil_test = flag(),
            Name::SetStencilOp => self.each_face(call, |face| {
                (face.ops, face.compare_op) = ([1, 2, 3].map(|place| call.get(place)), call.get(4))
            }),
            Name::SetStencilCompareMask => self.each_face(call, |face| face.compare_mask = call.get(1)),
            Name::SetStencilWriteMask => self.each_face(call, |face| face.write_mask = call.get(1)),
            Name::SetStencilReference => self.each_face(call, |face| face.reference = call.get(1)),
            Name::SetLogicOpEnableEXT => draw.logic_op_enable = flag(),
            Name::SetLogicOpEXT => draw.logic_op = number(),
            Name::SetBlendConstants => draw.blend_constants = *call.info(0),
            Name::SetColorBlendEnableEXT => self.each_blend(call, |blend, &flag| blend.enable = on(flag)),
            Name::SetColorWriteMaskEXT => self.each_blend(call, |blend, &mask| blend.write_mask = mask),
            Name::SetColorBlendEquationEXT => self
                .each_blend(call, |blend, &[color, alpha]: &[[i32; 3]; 2]| {
                    (blend.color, blend.alpha) = (color, alpha)
                }),
            Name::SetColorWriteEnableEXT => {
                self.colour_writes = call.array(0, 1).iter().copied().map(on).collect()
            }
            Name::SetVertexInputEXT => self.set_vertex_input(call.array(0, 1), call.array(2, 3)),
            Name::BindVertexBuffers2 => {
                self.strides.extend((call.get::<u32>(0)..).zip(call.array::<u64>(1, 5).iter().copied()))
            }
            Name::SetLineStippleEnableEXT => self.switch(STIPPLE, flag()),
            Name::SetConservativeRasterizationModeEXT => self.switch(CONSERVATIVE, flag()),
            Name::SetSampleLocationsEnableEXT => self.switch(SAMPLE_LOCATIONS, flag()),
            Name::SetDiscardRectangleEnableEXT => self.switch(DISCARD_RECTANGLES, flag()),
            Name::SetFragmentShadingRateKHR => {
                self.switch(SHADING_RATE, (*call.info(0), *call.info(1)) != ([1, 1], [0, 0]))
            }
            // These matter only beside something that is refused anyway.
            Name::SetViewport
            | Name::SetScissor
            | Name::SetLineStipple
            | Name::SetExtraPrimitiveOverestimationSizeEXT
            | Name::SetSampleLocationsEXT
            | Name::SetDiscardRectangleEXT
            | Name::SetDiscardRectangleModeEXT
            | Name::SetPatchControlPointsEXT
            | Name::SetTessellationDomainOriginEXT
            | Name::SetRasterizationStreamEXT
            | Name::SetAttachmentFeedbackLoopEnableEXT
            | Name::SetRayTracingPipelineStackSizeKHR
            | Name::SetDescriptorBufferOffsetsEXT
            | Name::SetDescriptorBufferOffsets2EXT
            | Name::SetDeviceMask => {}
            _ if call.row.spelling.starts_with("vkCmdSet") => self.switch(call.row.spelling, true),
            _ => {}
        }
    }

    unsafe fn each_face(&mut self, call: Call, set: impl Fn(&mut StencilFace)) {
        let faces =
            self.draw.stencil.iter_mut().zip([vk::StencilFaceFlags::FRONT, vk::StencilFaceFlags::BACK]);
        faces
            .filter(|(_, own)| call.get::<vk::StencilFaceFlags>(0).contains(*own))
            .for_each(|(face, _)| set(face));
    }

    unsafe fn each_blend<T>(&mut self, call: Call, set: impl Fn(&mut Blend, &T)) {
        let (first, values, blends) = (call.get::<u32>(0) as usize, call.array(1, 2), &mut self.draw.blends);
        blends.resize(blends.len().max(first + values.len()), Blend::default());
        blends[first..].iter_mut().zip(values).for_each(|(blend, value)| set(blend, value));
    }

    fn set_vertex_input(
        &mut self,
        bindings: &[vk::VertexInputBindingDescription2EXT],
        attributes: &[vk::VertexInputAttributeDescription2EXT],
    ) {
        let by_instance = bindings.iter().filter(|one| one.input_rate == vk::VertexInputRate::INSTANCE);
        self.divisors = by_instance.map(|one| (one.binding, one.divisor)).collect();
        self.strides = bindings.iter().map(|one| (one.binding, one.stride.into())).collect();
        let plain =
            |&vk::VertexInputAttributeDescription2EXT { location, binding, format, offset, .. }| {
                vk::VertexInputAttributeDescription { location, binding, format, offset }
            };
        self.attributes = attributes.iter().map(plain).collect();
    }

    /// Of a draw with this pipeline, where `self` is the dynamic state.
    pub unsafe fn with_pipeline(&self, pipeline: &Pipeline) -> Self {
        let (mut fixed, mut dynamic) = (Self::default(), Vec::new());
        (fixed.draw.samples, fixed.draw.sample_mask) = (1, u32::MAX);
        fixed.read_pipeline(pipeline, &mut dynamic);
        dynamic.into_iter().for_each(|state| fixed.take_dynamic(self, state));
        fixed
    }

    unsafe fn read_pipeline(&mut self, pipeline: &Pipeline, dynamic: &mut Vec<Dynamic>) {
        pipeline.libraries.iter().for_each(|library| self.read_pipeline(library, dynamic));
        let Some(CreateInfo::Graphics(info)) = pipeline.recipe.as_ref().map(|recipe| recipe.info) else {
            return self.switch("a pipeline whose create info cannot be copied", true);
        };
        let (info, parts) = (&*info, parts_of(&*info));
        dynamic.extend(
            info.p_dynamic_state
                .as_ref()
                .iter()
                .flat_map(|own| array(own.p_dynamic_states, own.dynamic_state_count)),
        );
        if let Some(rate) = chain::find::<vk::PipelineFragmentShadingRateStateCreateInfoKHR>(info.p_next) {
            let size = (*rate).fragment_size;
            self.switch(
                SHADING_RATE,
                [size.width, size.height] != [1, 1] || (*rate).combiner_ops.iter().any(|op| op.as_raw() != 0),
            );
        }
        if let Some(own) = chain::find::<vk::PipelineDiscardRectangleStateCreateInfoEXT>(info.p_next) {
            self.switch(DISCARD_RECTANGLES, (*own).discard_rectangle_count > 0);
        }
        if parts.contains(Parts::VERTEX_INPUT_INTERFACE) {
            self.read_input(info);
        }
        if parts.contains(Parts::PRE_RASTERIZATION_SHADERS) {
            info.p_viewport_state.as_ref().inspect(|own| self.read_viewports(own));
            info.p_rasterization_state.as_ref().inspect(|own| self.read_rasterization(own));
        }
        if parts.intersects(Parts::FRAGMENT_SHADER | Parts::FRAGMENT_OUTPUT_INTERFACE) {
            info.p_multisample_state.as_ref().inspect(|own| self.read_samples(own));
        }
        if parts.contains(Parts::FRAGMENT_SHADER) {
            info.p_depth_stencil_state.as_ref().inspect(|own| self.read_tests(own));
        }
        if parts.contains(Parts::FRAGMENT_OUTPUT_INTERFACE) {
            info.p_color_blend_state.as_ref().inspect(|own| self.read_blends(own));
        }
    }

    unsafe fn allow_only(&mut self, chain: *const c_void, known: &[StructureType]) {
        if chain::links(chain).any(|link| !known.contains(&(*link).s_type)) {
            self.switch("a pipeline with an extension's state", true);
        }
    }

    unsafe fn read_input(&mut self, info: &vk::GraphicsPipelineCreateInfo) {
        if let Some(own) = info.p_input_assembly_state.as_ref() {
            (self.draw.topology, self.draw.primitive_restart) =
                (own.topology.as_raw(), on(own.primitive_restart_enable));
        }
        let Some(own) = info.p_vertex_input_state.as_ref() else { return };
        let bindings = array(own.p_vertex_binding_descriptions, own.vertex_binding_description_count);
        self.attributes =
            array(own.p_vertex_attribute_descriptions, own.vertex_attribute_description_count).to_vec();
        self.strides = bindings.iter().map(|one| (one.binding, one.stride.into())).collect();
        let by_instance = bindings.iter().filter(|one| one.input_rate == vk::VertexInputRate::INSTANCE);
        self.divisors = by_instance.map(|one| (one.binding, 1)).collect();
        if let Some(stated) = chain::find::<vk::PipelineVertexInputDivisorStateCreateInfoKHR>(own.p_next) {
            let all = array((*stated).p_vertex_binding_divisors, (*stated).vertex_binding_divisor_count);
            self.divisors.extend(all.iter().map(|one| (one.binding, one.divisor)));
        }
    }

    unsafe fn read_viewports(&mut self, own: &vk::PipelineViewportStateCreateInfo) {
        self.allow_only(own.p_next, &[StructureType::PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT]);
        self.switch(VIEWPORTS, own.viewport_count > 1);
        self.draw.viewport = own.p_viewports.as_ref().map(viewport).unwrap_or_default();
        self.draw.scissor = own.p_scissors.as_ref().map(rectangle).unwrap_or_default();
        let control = chain::find::<vk::PipelineViewportDepthClipControlCreateInfoEXT>(own.p_next);
        self.draw.negative_one_to_one = control.is_some_and(|control| on((*control).negative_one_to_one));
    }

    unsafe fn read_rasterization(&mut self, own: &vk::PipelineRasterizationStateCreateInfo) {
        let known = [
            StructureType::PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT,
            StructureType::PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT,
            StructureType::PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_KHR,
            StructureType::PIPELINE_RASTERIZATION_CONSERVATIVE_STATE_CREATE_INFO_EXT,
            StructureType::PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT,
        ];
        self.allow_only(own.p_next, &known);
        let clip = chain::find::<vk::PipelineRasterizationDepthClipStateCreateInfoEXT>(own.p_next);
        let provoking = chain::find::<vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT>(own.p_next);
        let lines = chain::find::<vk::PipelineRasterizationLineStateCreateInfoKHR>(own.p_next);
        let conservative = chain::find::<vk::PipelineRasterizationConservativeStateCreateInfoEXT>(own.p_next);
        self.switch(STIPPLE, lines.is_some_and(|lines| on((*lines).stippled_line_enable)));
        self.switch(
            CONSERVATIVE,
            conservative.is_some_and(|own| (*own).conservative_rasterization_mode.as_raw() != 0),
        );
        let draw = &mut self.draw;
        (draw.depth_clamp, draw.depth_clip) =
            (on(own.depth_clamp_enable), clip.map(|clip| on((*clip).depth_clip_enable)));
        draw.last_vertex_provokes = provoking.is_some_and(|own| (*own).provoking_vertex_mode.as_raw() != 0);
        (draw.line_width, draw.line_mode) =
            (own.line_width, lines.map_or(0, |own| (*own).line_rasterization_mode.as_raw()));
        (draw.rasterizer_discard, draw.polygon_mode) =
            (on(own.rasterizer_discard_enable), own.polygon_mode.as_raw());
        (draw.cull_mode, draw.front_face) = (own.cull_mode.as_raw(), own.front_face.as_raw());
        draw.depth_bias_enable = on(own.depth_bias_enable);
        draw.depth_bias = [own.depth_bias_constant_factor, own.depth_bias_clamp, own.depth_bias_slope_factor];
    }

    unsafe fn read_samples(&mut self, own: &vk::PipelineMultisampleStateCreateInfo) {
        self.allow_only(own.p_next, &[StructureType::PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT]);
        let locations = chain::find::<vk::PipelineSampleLocationsStateCreateInfoEXT>(own.p_next);
        self.switch(SAMPLE_LOCATIONS, locations.is_some_and(|own| on((*own).sample_locations_enable)));
        let draw = &mut self.draw;
        draw.samples = own.rasterization_samples.as_raw();
        draw.sample_mask = own.p_sample_mask.as_ref().map_or(u32::MAX, |&mask| mask);
        draw.min_sample_shading = on(own.sample_shading_enable).then_some(own.min_sample_shading);
        (draw.alpha_to_coverage, draw.alpha_to_one) =
            (on(own.alpha_to_coverage_enable), on(own.alpha_to_one_enable));
    }

    fn read_tests(&mut self, own: &vk::PipelineDepthStencilStateCreateInfo) {
        let draw = &mut self.draw;
        (draw.depth_test, draw.depth_write) = (on(own.depth_test_enable), on(own.depth_write_enable));
        (draw.depth_compare_op, draw.stencil_test) =
            (own.depth_compare_op.as_raw(), on(own.stencil_test_enable));
        draw.depth_bounds_test = on(own.depth_bounds_test_enable);
        draw.depth_bounds = [own.min_depth_bounds, own.max_depth_bounds];
        draw.stencil = [own.front, own.back].map(|face| StencilFace {
            ops: [face.fail_op, face.pass_op, face.depth_fail_op].map(vk::StencilOp::as_raw),
            compare_op: face.compare_op.as_raw(),
            compare_mask: face.compare_mask,
            write_mask: face.write_mask,
            reference: face.reference,
        });
    }

    unsafe fn read_blends(&mut self, own: &vk::PipelineColorBlendStateCreateInfo) {
        self.allow_only(own.p_next, &[StructureType::PIPELINE_COLOR_WRITE_CREATE_INFO_EXT]);
        if let Some(writes) = chain::find::<vk::PipelineColorWriteCreateInfoEXT>(own.p_next) {
            self.colour_writes = array((*writes).p_color_write_enables, (*writes).attachment_count)
                .iter()
                .copied()
                .map(on)
                .collect();
        }
        let blend = |one: &vk::PipelineColorBlendAttachmentState| Blend {
            enable: on(one.blend_enable),
            color: [
                one.src_color_blend_factor.as_raw(),
                one.dst_color_blend_factor.as_raw(),
                one.color_blend_op.as_raw(),
            ],
            alpha: [
                one.src_alpha_blend_factor.as_raw(),
                one.dst_alpha_blend_factor.as_raw(),
                one.alpha_blend_op.as_raw(),
            ],
            write_mask: one.color_write_mask.as_raw(),
        };
        let draw = &mut self.draw;
        draw.blends = array(own.p_attachments, own.attachment_count).iter().map(blend).collect();
        (draw.logic_op_enable, draw.logic_op) = (on(own.logic_op_enable), own.logic_op.as_raw());
        draw.blend_constants = own.blend_constants;
    }

    fn take_dynamic(&mut self, from: &Self, state: Dynamic) {
        macro_rules! take {
            ($($field:ident),+) => { { $(self.draw.$field = from.draw.$field;)+ } };
            ($list:ident: $($field:ident),+) => {
                for (own, set) in self.draw.$list.iter_mut().zip(&from.draw.$list) { $(own.$field = set.$field;)+ }
            };
        }
        let blends = &mut self.draw.blends;
        blends.resize(blends.len().max(from.draw.blends.len()), Blend::default());
        let obstacle = |own: &mut Self, name: &'static str| own.switch(name, from.obstacles.contains(name));
        match state {
            Dynamic::PRIMITIVE_TOPOLOGY => take!(topology),
            Dynamic::PRIMITIVE_RESTART_ENABLE => take!(primitive_restart),
            Dynamic::VIEWPORT => take!(viewport),
            Dynamic::VIEWPORT_WITH_COUNT => {
                take!(viewport);
                obstacle(self, VIEWPORTS);
            }
            Dynamic::SCISSOR | Dynamic::SCISSOR_WITH_COUNT => take!(scissor),
            Dynamic::DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT => take!(negative_one_to_one),
            Dynamic::RASTERIZER_DISCARD_ENABLE => take!(rasterizer_discard),
            Dynamic::POLYGON_MODE_EXT => take!(polygon_mode),
            Dynamic::CULL_MODE => take!(cull_mode),
            Dynamic::FRONT_FACE => take!(front_face),
            Dynamic::PROVOKING_VERTEX_MODE_EXT => take!(last_vertex_provokes),
            Dynamic::LINE_WIDTH => take!(line_width),
            Dynamic::LINE_RASTERIZATION_MODE_EXT => take!(line_mode),
            Dynamic::DEPTH_CLAMP_ENABLE_EXT => take!(depth_clamp),
            Dynamic::DEPTH_CLIP_ENABLE_EXT => take!(depth_clip),
            Dynamic::DEPTH_BIAS_ENABLE => take!(depth_bias_enable),
            Dynamic::DEPTH_BIAS => take!(depth_bias),
            Dynamic::RASTERIZATION_SAMPLES_EXT => take!(samples),
            Dynamic::SAMPLE_MASK_EXT => take!(sample_mask),
            Dynamic::ALPHA_TO_COVERAGE_ENABLE_EXT => take!(alpha_to_coverage),
            Dynamic::ALPHA_TO_ONE_ENABLE_EXT => take!(alpha_to_one),
            Dynamic::DEPTH_TEST_ENABLE => take!(depth_test),
            Dynamic::DEPTH_WRITE_ENABLE => take!(depth_write),
            Dynamic::DEPTH_COMPARE_OP => take!(depth_compare_op),
            Dynamic::DEPTH_BOUNDS_TEST_ENABLE => take!(depth_bounds_test),
            Dynamic::DEPTH_BOUNDS => take!(depth_bounds),
            Dynamic::STENCIL_TEST_ENABLE => take!(stencil_test),
            Dynamic::STENCIL_OP => take!(stencil: ops, compare_op),
            Dynamic::STENCIL_COMPARE_MASK => take!(stencil: compare_mask),
            Dynamic::STENCIL_WRITE_MASK => take!(stencil: write_mask),
            Dynamic::STENCIL_REFERENCE => take!(stencil: reference),
            Dynamic::LOGIC_OP_ENABLE_EXT => take!(logic_op_enable),
            Dynamic::LOGIC_OP_EXT => take!(logic_op),
            Dynamic::BLEND_CONSTANTS => take!(blend_constants),
            Dynamic::COLOR_BLEND_ENABLE_EXT => take!(blends: enable),
            Dynamic::COLOR_WRITE_MASK_EXT => take!(blends: write_mask),
            Dynamic::COLOR_BLEND_EQUATION_EXT => take!(blends: color, alpha),
            Dynamic::COLOR_WRITE_ENABLE_EXT => self.colour_writes.clone_from(&from.colour_writes),
            Dynamic::VERTEX_INPUT_BINDING_STRIDE => self.strides.clone_from(&from.strides),
            Dynamic::VERTEX_INPUT_EXT => {
                (self.attributes, self.strides, self.divisors) =
                    (from.attributes.clone(), from.strides.clone(), from.divisors.clone())
            }
            Dynamic::LINE_STIPPLE_ENABLE_EXT => obstacle(self, STIPPLE),
            Dynamic::CONSERVATIVE_RASTERIZATION_MODE_EXT => obstacle(self, CONSERVATIVE),
            Dynamic::SAMPLE_LOCATIONS_ENABLE_EXT => obstacle(self, SAMPLE_LOCATIONS),
            Dynamic::DISCARD_RECTANGLE_ENABLE_EXT => obstacle(self, DISCARD_RECTANGLES),
            Dynamic::FRAGMENT_SHADING_RATE_KHR => obstacle(self, SHADING_RATE),
            _ => {}
        }
        // A call that is not known may be for any of its dynamic states.
        self.obstacles.extend(from.obstacles.iter().filter(|name| name.starts_with("vkCmd")));
    }
}
