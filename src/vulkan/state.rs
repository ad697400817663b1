//! The state of a sampler, a view and a draw, as plain numbers. The layer compiles this file too.
//!
//! An enumerant or a set of flags is Vulkan's own number. Captures store these types, so a change to one needs a
//! new version of that format.

use super::codec::encoded;

macro_rules! stored {
    ($($(#[$attribute:meta])* pub struct $name:ident $fields:tt)*) => {
        encoded! {$(
            $(#[$attribute])*
            #[derive(Clone, Debug, PartialEq)]
            #[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
            pub struct $name $fields
        )*}
    };
}

stored! {
    #[derive(Copy, Default)]
    pub struct SamplerState {
        pub mag_filter: i32,
        pub min_filter: i32,
        pub mipmap_mode: i32,
        pub address_modes: [i32; 3],
        pub lod_bias: f32,
        pub lod_range: [f32; 2],
        pub max_anisotropy: Option<f32>,
        pub compare_op: Option<i32>,
        pub border_color: i32,
        /// The bits of a colour that `border_color` leaves to the program.
        pub custom_border: Option<[u32; 4]>,
        pub reduction_mode: i32,
        pub unnormalized: bool,
        pub non_seamless_cube: bool,
    }

    /// The part of an image that a descriptor or an attachment has, and how it reads that.
    #[derive(Copy, Default)]
    pub struct ImageView {
        pub view_type: i32,
        pub format: i32,
        pub aspects: u32,
        pub first_level: u32,
        pub levels: u32,
        pub first_layer: u32,
        pub layers: u32,
        pub swizzle: [i32; 4],
    }

    /// One of the draws of a command.
    #[derive(Copy, Default)]
    pub struct DrawCall {
        /// These two are of indices, if the draw has any, and else of vertices.
        pub first: u32,
        pub count: u32,
        pub vertex_offset: i32,
        pub first_instance: u32,
        pub instances: u32,
    }

    #[derive(Copy, Default)]
    pub struct StencilFace {
        /// For a fragment that fails the stencil test, passes both tests, or fails the depth test.
        pub ops: [i32; 3],
        pub compare_op: i32,
        pub compare_mask: u32,
        pub write_mask: u32,
        pub reference: u32,
    }

    #[derive(Copy, Default)]
    pub struct Blend {
        pub enable: bool,
        /// Each is the source's factor, the destination's, and the operation.
        pub color: [i32; 3],
        pub alpha: [i32; 3],
        pub write_mask: u32,
    }

    /// All that a draw has beside its shaders and resources.
    #[derive(Default)]
    pub struct DrawState {
        pub topology: i32,
        pub primitive_restart: bool,
        /// x, y, width, height, and the least and greatest depth.
        pub viewport: [f32; 6],
        /// x, y, width and height.
        pub scissor: [u32; 4],
        pub negative_one_to_one: bool,
        pub rasterizer_discard: bool,
        pub polygon_mode: i32,
        pub cull_mode: u32,
        pub front_face: i32,
        pub last_vertex_provokes: bool,
        pub line_width: f32,
        pub line_mode: i32,
        pub depth_clamp: bool,
        /// None for the opposite of `depth_clamp`.
        pub depth_clip: Option<bool>,
        pub depth_bias_enable: bool,
        /// The constant factor, the clamp and the slope's factor.
        pub depth_bias: [f32; 3],
        pub samples: u32,
        pub sample_mask: u32,
        pub min_sample_shading: Option<f32>,
        pub alpha_to_coverage: bool,
        pub alpha_to_one: bool,
        pub depth_test: bool,
        pub depth_write: bool,
        pub depth_compare_op: i32,
        pub depth_bounds_test: bool,
        pub depth_bounds: [f32; 2],
        pub stencil_test: bool,
        /// The front, then the back.
        pub stencil: [StencilFace; 2],
        pub logic_op_enable: bool,
        pub logic_op: i32,
        /// By location.
        pub blends: Vec<Blend>,
        pub blend_constants: [f32; 4],
    }
}
