//! GLSL through the embedded glslang. Its C interface is used directly, since the safe
//! wrapper crate emits no line information.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::sync::Once;

use glslang_sys as sys;

use super::includes::{Included, Includes};
use super::workarounds::{line_fixes, unused_bindings};
use super::{Output, Source, TargetEnv, glslang_flags};
use crate::api_names::INCLUDE_DIRS;
use crate::diagnostic::error;
use crate::ir::Stage;
use crate::{Diagnostic, Error, ErrorKind, Location, Result};

const INCLUDE_EXTENSION: &str = "#extension GL_GOOGLE_include_directive : enable\n";

const RESOURCE_CLASSES: [sys::glslang_resource_type_t; 8] = {
    use sys::glslang_resource_type_t::*;
    [Sampler, Texture, Image, UBO, SSBO, CombinedSampler, Acceleration, Tensor]
};

/// Its bindings are left for [`unused_bindings`] to mend.
pub(super) fn compile(source: &Source, stage: Stage, included: &mut Vec<Included>) -> Result<Output> {
    static INITIALIZE: Once = Once::new();
    // SAFETY: the call has no precondition; it is made once, before any other.
    INITIALIZE.call_once(|| _ = unsafe { sys::glslang_initialize_process() });

    let flags = glslang_flags::read(source.options)?;
    let (client_version, target_language_version) =
        versions(source.options.target_env.unwrap_or(TargetEnv::USUAL));
    let (code, name, preamble) =
        (c_string(&source.text), c_string(&source.name), c_string(&preamble(&flags.defines)));
    let second_preamble;
    let mut has_anchor = false;
    let mut includer = Includer {
        includes: Includes::new(source, included),
        main: source.path,
        held: Vec::new(),
        failure: None,
    };
    let (resources, stage) = (resource_limits(), glslang_stage(stage));
    let messages =
        sys::glslang_messages_t::SPV_RULES | sys::glslang_messages_t::VULKAN_RULES | flags.messages;
    let input = sys::glslang_input_t {
        language: sys::glslang_source_t::GLSL,
        stage,
        client: sys::glslang_client_t::Vulkan,
        client_version,
        target_language: sys::glslang_target_language_t::SPIRV,
        target_language_version,
        code: code.as_ptr(),
        default_version: 100,
        default_profile: sys::glslang_profile_t::None,
        force_default_version_and_profile: 0,
        forward_compatible: 0,
        messages,
        resource: &resources,
        callbacks: sys::glsl_include_callbacks_t {
            include_system: Some(include),
            include_local: Some(include),
            free_include_result: None,
        },
        callbacks_ctx: (&raw mut includer).cast(),
    };

    // SAFETY: `input`, and all the strings and the includer that it and these calls point at, outlive
    // `compilation`. glslang's logs and words are copied before the compilation is deleted.
    let (words, log) = unsafe {
        let compilation = Compilation {
            shader: sys::glslang_shader_create(&input),
            program: sys::glslang_program_create(),
        };
        let Compilation { shader, program } = compilation;
        sys::glslang_shader_set_preamble(shader, preamble.as_ptr());
        let automatic = sys::glslang_shader_options_t::AUTO_MAP_BINDINGS
            | sys::glslang_shader_options_t::AUTO_MAP_LOCATIONS;
        sys::glslang_shader_set_options(shader, (automatic | flags.options).0);
        for class in RESOURCE_CLASSES {
            sys::glslang_shader_shift_binding(shader, class, unused_bindings::SHIFT);
        }
        // Only the preprocessing call resolves includes. With nothing to mend, it would be wasted time.
        let may_include = source.text.lines().any(|line| line.contains('#') && line.contains("include"));
        let preprocesses = may_include || source.text.contains(line_fixes::ABORT);
        let preprocessed = !preprocesses || sys::glslang_shader_preprocess(shader, &input) != 0;
        if preprocesses {
            // The result repeats the preamble, and has had its macros.
            let text = text_of(sys::glslang_shader_get_preprocessed_code(shader));
            let own = text.split_once(INCLUDE_EXTENSION.trim_end()).map_or(&*text, |(_, own)| own);
            let own = line_fixes::mend(own.strip_prefix('\n').unwrap_or(own), source);
            sys::glslang_shader_set_preprocessed_code(shader, c_string(&own).as_ptr());
            has_anchor = line_fixes::has_anchor(&own);
            second_preamble = c_string(&format!("{INCLUDE_EXTENSION}{}", line_fixes::preamble(&own)));
            sys::glslang_shader_set_preamble(shader, second_preamble.as_ptr());
        } else {
            sys::glslang_shader_set_preprocessed_code(shader, code.as_ptr());
        }
        let linked = preprocessed && sys::glslang_shader_parse(shader, &input) != 0 && {
            sys::glslang_program_add_shader(program, shader);
            sys::glslang_program_link(program, messages.0) != 0 && sys::glslang_program_map_io(program) != 0
        };
        let mut log = text_of(sys::glslang_shader_get_info_log(shader))
            + &text_of(sys::glslang_program_get_info_log(program));
        let mut words = Vec::new();
        if linked {
            let mut options = sys::glslang_spv_options_t {
                generate_debug_info: true,
                disable_optimizer: true,
                ..std::mem::zeroed()
            };
            sys::glslang_program_set_source_file(program, stage, name.as_ptr());
            sys::glslang_program_SPIRV_generate_with_options(program, stage, &mut options);
            words.resize(sys::glslang_program_SPIRV_get_size(program), 0);
            sys::glslang_program_SPIRV_get(program, words.as_mut_ptr());
            log += &text_of(sys::glslang_program_SPIRV_get_messages(program));
        }
        (words, log)
    };

    let errors = findings(&log, &["ERROR: ", "error: ", "Missing functionality: "], source).next();
    match (includer.failure, errors) {
        (Some(failure), found) => Err(failure.at(found.and_then(|found| found.location))),
        (None, Some(found)) if found.message.contains("End of line in string") => {
            let help = "the string is never closed, or is past glslang's limit of 1024 characters";
            Err(Error::new(ErrorKind::Compile, found.help(help)))
        }
        (None, Some(found)) => Err(Error::new(ErrorKind::Compile, found)),
        _ if words.is_empty() => Err(error!(Compile, "{} does not compile: {}", source.name, log.trim())),
        _ => {
            let output =
                Output { warnings: findings(&log, &["WARNING: "], source).collect(), ..words.into() };
            if has_anchor { output.mended(source, line_fixes::remove_anchor) } else { Ok(output) }
        }
    }
}

struct Compilation {
    shader: *mut sys::glslang_shader_t,
    program: *mut sys::glslang_program_t,
}

impl Drop for Compilation {
    fn drop(&mut self) {
        // SAFETY: both were created for this compilation. The program refers to the shader, so it goes first.
        unsafe {
            sys::glslang_program_delete(self.program);
            sys::glslang_shader_delete(self.shader);
        }
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).expect("NULs were removed")
}

/// # Safety
/// `text` is null or a C string.
unsafe fn text_of(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    if text.is_null() {
        String::new()
    } else {
        unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
    }
}

fn preamble(defines: &[String]) -> String {
    let define = |define: &String| {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        format!("#define {name} {value}\n")
    };
    defines.iter().map(define).collect::<String>() + INCLUDE_EXTENSION
}

/// The log's lines of one severity. They read `ERROR: FILE:LINE: TEXT`, where the main file is `0`.
fn findings<'a>(
    log: &'a str,
    prefixes: &'a [&str],
    source: &'a Source,
) -> impl Iterator<Item = Diagnostic> + 'a {
    log.lines().filter_map(|line| prefixes.iter().find_map(|prefix| line.strip_prefix(prefix))).map(|line| {
        let placed = line.match_indices(": ").find_map(|(end, _)| {
            let (file, number) = line[..end].rsplit_once(':')?;
            let file = if file.parse::<i32>().is_ok() { source.name.clone() } else { file.to_owned() };
            Some((Location { file, line: number.parse().ok()? }, &line[end + 2..]))
        });
        match placed {
            Some((location, text)) => {
                Diagnostic::new(text.trim_start_matches("'' :").trim()).at(Some(location))
            }
            None => Diagnostic::new(format!("{}: {}", source.name, line.trim())),
        }
    })
}

struct Includer<'a> {
    includes: Includes<'a>,
    main: &'a Path,
    /// What glslang has been handed, kept until it is done.
    held: Vec<(Box<sys::glsl_include_result_t>, CString, String)>,
    failure: Option<Error>,
}

unsafe extern "C" fn include(
    context: *mut c_void,
    name: *const c_char,
    from: *const c_char,
    depth: usize,
) -> *mut sys::glsl_include_result_t {
    // SAFETY: the context is the `Includer` in `compile`, which nothing else touches during
    // preprocessing, and glslang passes C strings.
    let (includer, name, from) = unsafe { (&mut *context.cast::<Includer>(), text_of(name), text_of(from)) };
    if includer.failure.is_some() {
        return std::ptr::null_mut();
    }
    let from = if depth <= 1 { includer.main } else { Path::new(&from) };
    let missing = || {
        error!(Compile, "cannot find the included file `{name}`")
            .help(format!("name its folder with {INCLUDE_DIRS}"))
    };
    match includer.includes.open(&name, from, depth).and_then(|found| found.ok_or_else(missing)) {
        Ok((path, text)) => {
            let path = c_string(&path.to_string_lossy().replace('\\', "/"));
            let result = sys::glsl_include_result_t {
                header_name: path.as_ptr(),
                header_data: text.as_ptr().cast(),
                header_length: text.len(),
            };
            includer.held.push((Box::new(result), path, text));
            includer.held.last_mut().map_or(std::ptr::null_mut(), |held| &raw mut *held.0)
        }
        Err(failure) => {
            includer.failure = Some(failure);
            std::ptr::null_mut()
        }
    }
}

fn versions(
    target: TargetEnv,
) -> (sys::glslang_target_client_version_t, sys::glslang_target_language_version_t) {
    use sys::{glslang_target_client_version_t as Client, glslang_target_language_version_t as Spirv};
    match target.minor {
        0 => (Client::Vulkan1_0, Spirv::SPIRV1_0),
        1 => (Client::Vulkan1_1, Spirv::SPIRV1_3),
        2 => (Client::Vulkan1_2, Spirv::SPIRV1_5),
        3 => (Client::Vulkan1_3, Spirv::SPIRV1_6),
        _ => (Client::Vulkan1_4, Spirv::SPIRV1_6),
    }
}

fn glslang_stage(stage: Stage) -> sys::glslang_stage_t {
    use sys::glslang_stage_t as To;
    match stage {
        Stage::Vertex => To::Vertex,
        Stage::TessellationControl => To::TesselationControl,
        Stage::TessellationEvaluation => To::TesselationEvaluation,
        Stage::Geometry => To::Geometry,
        Stage::Fragment => To::Fragment,
        Stage::Compute => To::Compute,
        Stage::Task => To::Task,
        Stage::Mesh => To::Mesh,
        Stage::RayGeneration => To::RayGeneration,
        Stage::Intersection => To::Intersect,
        Stage::AnyHit => To::AnyHit,
        Stage::ClosestHit => To::ClosestHit,
        Stage::Miss => To::Miss,
        Stage::Callable => To::Callable,
    }
}

/// Generous limits, since the device's own are checked before a dispatch. Those that size
/// built-in arrays keep their usual values.
fn resource_limits() -> sys::glslang_resource_t {
    const COUNT: usize = std::mem::offset_of!(sys::glslang_resource_t, limits) / size_of::<c_int>();
    // SAFETY: the structure is `COUNT` integers and then booleans, so zeros and these writes are valid.
    let mut limits: sys::glslang_resource_t = unsafe {
        let mut limits = std::mem::zeroed();
        std::ptr::write(
            std::ptr::from_mut::<sys::glslang_resource_t>(&mut limits).cast(),
            [65_535 as c_int; COUNT],
        );
        limits
    };
    limits.limits = sys::glslang_limits_t::default();
    (limits.min_program_texel_offset, limits.max_program_texel_offset) = (-8, 7);
    (limits.max_clip_distances, limits.max_cull_distances, limits.max_combined_clip_and_cull_distances) =
        (8, 8, 8);
    (limits.max_draw_buffers, limits.max_patch_vertices, limits.max_samples) = (32, 32, 32);
    (limits.max_lights, limits.max_clip_planes, limits.max_texture_units, limits.max_texture_coords) =
        (32, 6, 32, 32);
    (limits.max_mesh_view_count_nv, limits.max_mesh_view_count_ext, limits.max_viewports) = (4, 4, 16);
    (limits.max_transform_feedback_buffers, limits.__bindgen_anon_1.maxDualSourceDrawBuffersEXT) = (4, 1);
    limits
}
