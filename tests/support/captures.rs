//! Shaders for the steps `bindings` and `scene` of the test program, and checks of their captures.

use serde_json::Value;

use super::{Folder, HEADER, Ran, json_lines};

const BINDINGS: &str = r#"#extension GL_EXT_buffer_reference : require
#extension GL_KHR_shader_subgroup_basic : require
layout(buffer_reference) buffer Words { uint at[]; };
layout(buffer_reference) buffer Node { Words words; };
layout(push_constant) uniform Pushed { uint value; Node node; };
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) buffer Half { uint second_half[]; };
layout(binding = 2) uniform Uniform { uint first; };
layout(binding = 3) buffer Parts { uint at[]; } parts[2];
layout(binding = 4) uniform usampler2DArray layers;
layout(binding = 5, r32ui) uniform uimage2D picture;
layout(binding = 6) uniform usamplerBuffer fetched;
layout(binding = 7, r32ui) uniform uimageBuffer stored;
void main() {
    results[0] = first;
    results[1] = parts[0].at[1];
    results[2] = parts[1].at[2];
    results[3] = textureLod(layers, vec3(1.5, 0.5, 1.0), 2.0).x;
    results[4] = textureLod(layers, vec3(0.5, 0.5, 0.0), 1.0).x;
    results[5] = imageAtomicAdd(picture, ivec2(1, 2), 1u);
    results[6] = texelFetch(fetched, 3).x;
    results[7] = imageAtomicAdd(stored, 4, 1u);
    results[8] = node.words.at[INDEX]++;
    results[9] = gl_SubgroupSize;
    atomicAdd(results[64], 5u);
    atomicAdd(second_half[0], 6u);
}"#;

/// What `tests/program/bindings.rs` says of its resources.
const BOUND: [u32; 9] = [128, 193, 258, 121, 110, 100, 323, 324, 72];

/// `a.comp.spv` reads the word with this index through a reference.
pub fn binding_each_kind(index: u32) -> Folder {
    let folder = Folder::new();
    folder.whole_spirv(
        "vulkan1.2",
        "a.comp",
        &format!("{HEADER}{}", BINDINGS.replace("INDEX", &index.to_string())),
    );
    folder
}

/// The numbers on the last line that the program has shown.
pub fn shown(stdout: &str) -> Vec<u32> {
    serde_json::from_str(stdout.lines().last().unwrap()).unwrap_or_else(|_| panic!("{stdout}"))
}

/// The program's one line of output, from a run in which the validation layer has said nothing.
#[track_caller]
pub fn captured(folder: &Folder, flags: &str, steps: &str) -> Vec<u32> {
    let lines = folder.lines(&format!("--capture caps {flags}"), steps);
    assert_eq!(lines.len(), 1, "{steps}: {lines:#?}");
    folder.vkprintf("test --validate caps").ok();
    shown(&lines[0])
}

pub fn assert_captures_bindings(steps: &str) {
    let folder = binding_each_kind(2);
    let results = captured(&folder, "--at-command 0", &format!("with=recent {steps}"));
    assert_eq!(results[..9], BOUND, "{steps}");
    folder.vkprintf("run --validate caps/0 --dump 0.0=results.bin").ok();
    let replayed = folder.words("results.bin");
    assert_eq!(
        (&replayed[..results.len()], replayed[64], replayed.len()),
        (&results[..], 11, 128),
        "{steps}"
    );
}

/// Each draw is a little nearer than the last, and draws go back in threes. The second instance is behind the first.
pub const SCENE_VERTEX: &str = "layout(location = 0) in vec2 corner;
layout(location = 1) in vec2 place;
layout(location = 0) out vec2 across;
void main() {
    across = corner;
    float depth = 0.8 - 0.1 * float(value % 24u % 7u) + 0.05 * float(gl_InstanceIndex);
    gl_Position = vec4(place + 1.1 * corner + 0.07 * float(value % 3u), depth, 1.0);
}";

/// With the value 73, and with no other, a pixel is the root of a negative number.
pub const SCENE_FRAGMENT: &str = "layout(location = 0) in vec2 across;
layout(location = 0) out vec4 colour;
void main() {
    float light = value == 73u && ivec2(gl_FragCoord.xy) == ivec2(2, 5) ? -1.0 : 1.0;
    colour = vec4(across * sqrt(light), 0.1 * float(value % 8u), 0.6);
}";

pub fn scene() -> Folder {
    let folder = Folder::new();
    folder.spirv("a.vert", SCENE_VERTEX).spirv("a.frag", SCENE_FRAGMENT);
    folder
}

/// The named fields of each JSON line of a kind.
pub fn fields(ran: &Ran, kind: &str, names: &str) -> Vec<Value> {
    let of_kind = json_lines(&ran.stdout).into_iter().filter(|line| line["kind"] == kind);
    of_kind.map(|line| names.split(' ').map(|name| line[name].clone()).collect()).collect()
}

/// The flags that the first `help` line on capturing gives.
#[track_caller]
pub fn flags_to_capture(ran: &Ran) -> String {
    let flags = ran.stderr.lines().find_map(|line| line.split_once("to capture it, add "));
    flags.unwrap_or_else(|| panic!("{ran:#?}")).1.to_owned()
}
