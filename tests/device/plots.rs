//! `--plot`, and what `--image` says of NaN.

use serde_json::json;

use crate::support::{Folder, Ran, json_lines};

const MAGENTA: [u8; 4] = [255, 0, 255, 255];
const TRANSPARENT: [u8; 4] = [0; 4];
/// The published ends of viridis.
const VIRIDIS: [[u8; 4]; 2] = [[0x44, 0x01, 0x54, 255], [0xfd, 0xe7, 0x25, 255]];
const NAN: f64 = f64::NAN;

fn pixels(folder: &Folder, name: &str) -> Vec<[u8; 4]> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(folder.read(name))).read_info().unwrap();
    let mut pixels = vec![[9; 4]; reader.info().width as usize * reader.info().height as usize];
    reader.next_frame(pixels.as_flattened_mut()).unwrap();
    pixels
}

#[track_caller]
fn assert_array(folder: &Folder, name: &str, shape: [u64; 3], expected: &[f64]) {
    let bytes = folder.read(name);
    let open = || npyz::NpyFile::new(&bytes[..]).unwrap();
    let as_floats = || open().into_vec::<f32>().unwrap().into_iter().map(f64::from).collect();
    let values: Vec<f64> = open().into_vec().unwrap_or_else(|_| as_floats());
    assert_eq!((open().shape(), format!("{values:?}")), (&shape[..], format!("{expected:?}")), "{name}");
}

fn run(folder: &Folder, line: &str) -> Ran {
    folder.vkprintf(&format!("run --validate {line}"))
}

#[test]
fn one_component_goes_by_viridis_with_nan_magenta_and_the_unset_transparent() {
    let source = "layout(location = 0) out vec4 colour; layout(binding = 0) buffer Data { float given[5]; };
    void main() {
        int x = int(gl_FragCoord.x);
        if (x < 5) { float d = 100.0; d = given[x]; colour = vec4(d); }
    }";
    let folder = Folder::new();
    let line = "a.frag --size 6x1 --set given=-2,6,nan,inf,0 --plot d=d.png --plot d=d.npy";
    let ran = run(folder.shader("a.frag", source), &format!("{line} --json"));
    let told = ["range", "nan", "infinite", "unset"].map(|key| json_lines(&ran.stdout)[0][key].clone());
    assert_eq!(json!(told), json!([[-2.0, 6.0], 1, 1, 1]));
    ran.fails(0, "range -2..6; NaN in 1 pixel (magenta)");
    assert_array(&folder, "d.npy", [1, 6, 1], &[-2.0, 6.0, NAN, f64::INFINITY, 0.0, NAN]);
    let shown = pixels(&folder, "d.png");
    assert_eq!([&shown[..4], &shown[5..]].concat(), [VIRIDIS[0], VIRIDIS[1], MAGENTA, MAGENTA, TRANSPARENT]);

    run(&folder, &format!("{line} --range -1..0")).ok();
    assert_eq!([0, 1, 4].map(|x| pixels(&folder, "d.png")[x]), [VIRIDIS[0], VIRIDIS[1], VIRIDIS[1]]);
}

#[test]
fn an_invocation_is_a_pixel_and_components_are_red_green_and_blue() {
    let source = "layout(local_size_x = 2) in;
    struct Hit { vec2 uv; uint key; };
    void main() {
        Hit hit;
        hit.uv = vec2(gl_GlobalInvocationID.xy);
        hit.uv.y *= 3.0;
        hit.key = 0xffffffffu - gl_GlobalInvocationID.x;
    }";
    let folder = Folder::new();
    let flags = "--plot hit.uv=uv.png --plot hit.uv=uv.npy --plot hit.uv.y=y.npy --plot hit.key=key.npy";
    run(folder.shader("a.comp", source), &format!("a.comp --groups 1,2 {flags}")).ok();
    assert_array(&folder, "uv.npy", [2, 2, 2], &[0.0, 0.0, 1.0, 0.0, 0.0, 3.0, 1.0, 3.0]);
    assert_array(&folder, "y.npy", [2, 2, 1], &[0.0, 0.0, 3.0, 3.0]);
    assert_array(&folder, "key.npy", [2, 2, 1], &[4294967295.0, 4294967294.0].repeat(2));
    assert_eq!(
        pixels(&folder, "uv.png"),
        [[0, 0, 0, 255], [85, 0, 0, 255], [0, 255, 0, 255], [85, 255, 0, 255]]
    );
}

#[test]
fn a_vector_may_be_set_or_read_in_part_and_an_index_is_of_what_it_follows() {
    let source = "float g = 1.0; layout(local_size_x = 2) in;
    void main() {
        vec3 part; part.y = gl_GlobalInvocationID.x;
        vec2 pairs[2]; pairs[0] = vec2(1, 2); pairs[1] = vec2(3, 4);
        mat2 m = mat2(5.0); m[1].x = 6.0;
        vec4 alpha = vec4(0, 0, 0, 9);
        float x = g; { float x = 7.0, g = 8.0; }
    }";
    let folder = Folder::new();
    let plot = |name: &str| run(folder.shader("a.comp", source), &format!("a.comp --plot '{name}=out.npy'"));
    for (name, values) in [
        ("part", &[NAN, 0.0, NAN, NAN, 1.0, NAN][..]),
        ("gl_GlobalInvocationID", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0]),
        ("pairs[0]", &[1.0, 2.0, 1.0, 2.0]),
        ("pairs[0][1]", &[2.0; 2]),
        ("m[1]", &[6.0, 5.0, 6.0, 5.0]),
        ("g", &[1.0; 2]),
        ("main.g", &[8.0; 2]),
    ] {
        plot(name).ok();
        assert_array(&folder, "out.npy", [1, 2, values.len() as u64 / 2], values);
    }
    plot("alpha").fails(0, "range 0..9");
    plot("x").fails(0, "any of 2 variables of that name");
    plot("alpha[5]").fails(2, "past the end");
    plot("pairs[2]").fails(2, "past the end");
}

#[test]
fn a_discarded_fragment_has_its_value_and_a_shadertoy_its_origin_at_the_bottom() {
    let folder = Folder::new();
    folder.shader("a.frag", "void main() { float x = gl_FragCoord.x; if (x < 1.0) discard; x += 10.0; }");
    run(&folder, "a.frag --size 2x1 --plot x=x.npy").ok();
    assert_array(&folder, "x.npy", [1, 2, 1], &[0.5, 11.5]);

    folder.write("toy.frag", "void mainImage(out vec4 c, vec2 p) { float y = p.y; c = vec4(y); }");
    run(&folder, "toy.frag --size 1x2 --plot y=y.png").ok();
    assert_eq!(pixels(&folder, "y.png"), [VIRIDIS[1], VIRIDIS[0]]);
}

#[test]
fn in_a_draw_the_fragment_that_is_seen_gives_the_value() {
    let vertex = "layout(location = 0) flat out int layer;
    void main() {
        layer = gl_VertexIndex / 3;
        vec2 corner = vec2[](vec2(-1, -1), vec2(3, -1), vec2(-1, 3))[gl_VertexIndex % 3];
        gl_Position = vec4(corner, float[](0.5, 0.2, 0.8)[layer], 1);
    }";
    let fragment = "layout(location = 0) flat in int layer; layout(location = 0) out vec4 colour;
    void main() { int seen = layer; colour = vec4(seen); }";
    let folder = Folder::new();
    folder.shader("a.vert", vertex).shader("a.frag", fragment);
    run(&folder, "a.vert a.frag --vertices 9 --size 2x2 --plot seen=seen.npy").ok();
    assert_array(&folder, "seen.npy", [2, 2, 1], &[1.0; 4]);
}

#[cfg(has_layer)]
#[test]
fn a_captured_draw_is_plotted_where_its_fragments_are() {
    for traits in ["plain", "samples"] {
        let folder = crate::support::captures::scene();
        let steps = format!("with=recent scene=a.vert.spv,a.frag.spv,{traits},4,24");
        folder.exec("--capture caps --at-command 73", &steps).ok();
        run(&folder, "caps/73 --plot light=light.png").fails(0, "range -1..1");
        let shown = pixels(&folder, "light.png");
        let dark = Vec::from_iter((0..shown.len()).filter(|&at| shown[at] == VIRIDIS[0]));
        assert_eq!((dark, shown[0]), (vec![5 * shown.len().isqrt() + 2], TRANSPARENT), "{traits}");
    }
}

#[test]
fn the_last_step_or_a_chosen_one_is_plotted() {
    let folder = Folder::new();
    folder.shader("a.comp", "layout(binding = 0) buffer Data { uint w; }; void main() { uint now = ++w; }");
    for (flags, value) in [("", 5.0), ("--at-step 1", 2.0)] {
        run(&folder, &format!("a.comp --steps 5 {flags} --plot now=now.npy --expect w=5")).ok();
        assert_array(&folder, "now.npy", [1, 1, 1], &[value]);
    }
}

#[test]
fn each_invocation_with_a_finding_is_marked() {
    let source = "layout(local_size_x = 8) in; layout(binding = 0) buffer Data { uint words[]; };
    void main() {
        uint me = gl_LocalInvocationIndex;
        if (me != 6u) words[me] = 1u;
    }";
    let folder = Folder::new();
    let line = "a.comp --len words=4 --plot findings=f.npy --plot findings=f.png";
    run(folder.shader("a.comp", source), line).fails(1, "findings in 3 pixels");
    assert_array(&folder, "f.npy", [1, 8, 1], &[0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0]);
    assert_eq!(pixels(&folder, "f.png")[3..5], [TRANSPARENT, MAGENTA]);

    folder.shader("a.comp", &source.replace("me != 6u) words[me] = 1u", "me % 4u == 1u) words[0] = me"));
    run(&folder, line).fails(1, "findings in 2 pixels");
    assert_array(&folder, "f.npy", [1, 8, 1], &[0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
}

#[test]
fn wgsl_and_slang_have_their_variables_plotted() {
    let wgsl = "@compute @workgroup_size(3) fn main(@builtin(local_invocation_index) me: u32) { let half = f32(me) / 2; }";
    let slang = "RWStructuredBuffer<float> results; [shader(\"compute\")] [numthreads(3, 1, 1)]
        void main(uint me : SV_GroupIndex) { float part = me / 2.0; results[me] = part; }";
    let folder = Folder::new();
    folder.write("a.wgsl", wgsl).write("a.slang", slang);
    for line in ["a.wgsl --plot half=out.npy", "a.slang --len results=3 --plot part=out.npy"] {
        run(&folder, line).ok();
        assert_array(&folder, "out.npy", [1, 3, 1], &[0.0, 0.5, 1.0]);
    }
}

#[test]
fn what_cannot_be_plotted_is_refused_and_no_file_is_made() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "struct S { float a; int b; }; void main() { float total = 1.0; S s = S(total, 2); }",
    );
    folder.shader("a.vert", "void main() { float total = 1.0; gl_Position = vec4(total); }");
    for (line, saying) in [
        ("a.comp --plot totl=out.png", "`total`"),
        ("a.comp --plot s=out.png", "`s.a`"),
        ("a.comp --plot total=out.jpg", ".png or .npy"),
        ("a.comp --plot total=out.png --range 2..1", "lesser"),
        ("a.vert --plot total=out.png", "fragment and compute"),
    ] {
        folder.refuses(&format!("run {line}"), 2, saying);
    }
    assert!(!folder.path("out.png").exists());
}

#[test]
fn a_picture_says_how_many_of_its_pixels_were_nan() {
    let source = "layout(location = 0) out vec4 colour; layout(binding = 0) buffer Data { float given[4]; };
    void main() { colour = vec4(given[int(gl_FragCoord.x)]); }";
    let folder = Folder::new();
    let line = "a.frag --size 4x2 --image out.png --set given=0,1,0";
    run(folder.shader("a.frag", source), &format!("{line},nan")).fails(0, "2 of the 8 pixels");
    assert!(!run(&folder, &format!("{line},1")).stderr.contains("NaN"));
}
