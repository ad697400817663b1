//! What the layer tells its parent of modules and commands, and what it is told. Both compile this file.

use crate::vulkan::codec::encoded;
use crate::vulkan::state::{DrawCall, DrawState, ImageView, SamplerState};
use crate::vulkan::texels::Texels;

encoded! {
    /// The answer to a module. Its code follows, unless the module goes to the driver as it is.
    #[derive(Clone, Copy, Default)]
    pub struct ModuleFacts {
        pub hash: u64,
        /// Whether it reads the abort flag.
        pub hears_aborts: bool,
        /// Whether it reads the word that names its command.
        pub asks_for_command: bool,
        /// Whether its own push constants reach the place of that word.
        pub fills_push_constants: bool,
    }

    /// A module in a pipeline, or a shader object.
    #[derive(Clone, Default)]
    pub struct StageNames {
        pub stage: u32,
        pub hash: u64,
        /// These two are the program's own.
        pub module: Option<String>,
        pub pipeline: Option<String>,
    }

    pub struct SubmittedCommand {
        pub number: u64,
        /// These three are places in the lists of its [`Submission`].
        pub call: usize,
        pub stages: usize,
        pub labels: usize,
        /// None where the device works it out.
        pub groups: Option<[u32; 3]>,
        pub vertices_and_instances: Option<[u32; 2]>,
    }

    #[derive(Default)]
    pub struct Submission {
        pub number: u64,
        /// None until the program has a swapchain.
        pub frame: Option<u64>,
        pub calls: Vec<String>,
        pub stages: Vec<Vec<StageNames>>,
        pub labels: Vec<Vec<String>>,
        pub commands: Vec<SubmittedCommand>,
    }

    /// What is to be done with a command.
    #[derive(Clone, Copy, Default)]
    pub struct Choice {
        pub is_silent: bool,
        pub is_captured: bool,
        /// The stages that run another module than the driver was first given.
        pub twin_stages: u32,
    }

    #[derive(Clone)]
    pub struct SpecializationConstant {
        pub id: u32,
        pub bytes: Vec<u8>,
    }

    #[derive(Clone)]
    pub struct CommandStage {
        pub names: StageNames,
        pub entry: String,
        /// As the program gave it.
        pub code: Vec<u8>,
        pub constants: Vec<SpecializationConstant>,
        pub subgroup_size: Option<u32>,
    }

    pub struct NeededBinding {
        pub set: u32,
        pub binding: u32,
        /// None for as many as the set has.
        pub count: Option<u32>,
        pub is_written: bool,
    }

    /// What a command's shaders use, and so what a capture must copy.
    #[derive(Default)]
    pub struct Needs {
        pub bindings: Vec<NeededBinding>,
        /// The locations of the vertex shader's inputs.
        pub attributes: Vec<u32>,
        pub follows_references: bool,
    }

    /// Where a resource's bytes are in the staging memory: before the command, and after one that may write it.
    #[derive(Clone, Copy, Default)]
    pub struct Staged {
        pub before: u64,
        pub after: Option<u64>,
    }

    /// Ranges that overlap are copied as one.
    pub struct CopiedBuffer {
        pub name: Option<String>,
        pub size: u64,
        /// Of its first byte, if buffer references may lead into it.
        pub address: Option<u64>,
        pub staged: Staged,
    }

    /// The levels and layers of views that overlap.
    pub struct CopiedImage {
        pub name: Option<String>,
        pub texels: Texels,
        pub staged: Staged,
    }

    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct BufferRange {
        pub buffer: usize,
        pub offset: u64,
        pub size: u64,
    }

    #[derive(Clone, Copy, PartialEq)]
    pub struct ViewOfImage {
        pub image: usize,
        pub view: ImageView,
    }

    /// One that is null, or was never written, has nothing.
    #[derive(Clone, Default)]
    pub struct CopiedDescriptor {
        pub buffer: Option<BufferRange>,
        pub texel_format: Option<i32>,
        pub image: Option<ViewOfImage>,
        pub sampler: Option<SamplerState>,
        pub inline_bytes: Option<Vec<u8>>,
    }

    pub struct CopiedAttribute {
        pub location: u32,
        pub format: i32,
        /// None for a null buffer.
        pub range: Option<BufferRange>,
        pub offset: u32,
        pub stride: u64,
        /// How many instances share an element. None if each vertex has its own.
        pub divisor: Option<u32>,
    }

    /// The arguments of an indirect command.
    pub struct Indirect {
        pub arguments: BufferRange,
        pub stride: u32,
        pub most: u32,
        pub count: Option<BufferRange>,
    }

    pub struct CopiedDraw {
        pub state: DrawState,
        pub size: [u32; 2],
        /// Empty for an indirect draw.
        pub calls: Vec<DrawCall>,
        pub indices: Option<BufferRange>,
        pub index_bytes: u32,
        pub attributes: Vec<CopiedAttribute>,
        pub targets: Vec<Option<ViewOfImage>>,
        pub depth: Option<ViewOfImage>,
    }

    /// All of a command that the host knows, and where the device will put the rest.
    #[derive(Default)]
    pub struct CopiedCommand {
        pub number: u64,
        pub stages: Vec<CommandStage>,
        pub push_constants: Vec<u8>,
        /// The elements of each of [`Needs::bindings`].
        pub descriptors: Vec<Vec<CopiedDescriptor>>,
        pub buffers: Vec<CopiedBuffer>,
        pub images: Vec<CopiedImage>,
        pub first_group: [u32; 3],
        pub groups: [u32; 3],
        pub indirect: Option<Indirect>,
        pub draw: Option<CopiedDraw>,
        pub staging_bytes: u64,
    }
}

/// What the first word of a capture's staging memory says has been copied.
pub const COPIED_BEFORE: u32 = 1;
pub const COPIED_AFTER: u32 = 2;
