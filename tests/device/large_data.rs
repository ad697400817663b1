//! Inputs that are too large for one upload, and arrays that are converted or compared in bulk.

use crate::data_files::npy;
use crate::support::{Folder, Ran, binary};

fn counting(count: u32) -> Vec<u8> {
    (0..count).flat_map(u32::to_le_bytes).collect()
}

#[test]
fn a_large_buffer_arrives_whole_with_zeros_after_it_and_comes_back() {
    let folder = Folder::new();
    let count = 3_000_001;
    folder.write("a.npy", npy("<u4", false, "(3000001,)", &counting(count))).shader(
        "a.comp",
        "layout(binding = 0) buffer B { uint first; uint v[]; }; void main() { first = v[v.length() - 3]++; }",
    );
    let flags = "--len v=3000003 --set v=@a.npy --dump v=out.bin --dump first --validate";
    assert_eq!(folder.vkprintf(&format!("run a.comp {flags}")).ok(), "first = 3000000\n");
    let wanted = Vec::from_iter((0..count - 1).chain([count, 0, 0]));
    assert!(folder.words("out.bin") == wanted);
}

#[test]
fn large_buffers_are_read_back_from_where_swaps_have_left_them() {
    let folder = Folder::new();
    folder.write("a.bin", counting(2_500_000)).shader(
        "a.comp",
        "layout(binding = 0) buffer A { uint now[]; }; layout(binding = 1) buffer B { uint next[]; };
        void main() { next[0] = now[2499999] + 1u; }",
    );
    let run = "run a.comp --set now=@a.bin --swap now,next --dump now[0] --expect next=@a.bin --validate";
    assert_eq!(folder.vkprintf(run).ok(), "now[0] = 2500000\n");
}

#[test]
fn a_large_image_of_any_shape_has_each_texel_in_its_place() {
    let folder = Folder::new();
    for (kind, [depth, height, width]) in
        [("3D", [2, 801, 701]), ("3D", [61, 99, 101]), ("2DArray", [2, 801, 701]), ("2DArray", [61, 99, 101])]
    {
        let shape = format!("({depth}, {height}, {width})");
        folder.write("a.npy", npy("<u4", false, &shape, &counting(depth * height * width))).shader(
            "a.comp",
            &format!(
                "layout(binding = 0, r32ui) uniform uimage{kind} picture;
                void main() {{ debugPrintfEXT(\"%u\", imageLoad(picture, imageSize(picture) - ivec3(1, 2, 1)).x); }}"
            ),
        );
        let printed =
            folder.vkprintf("run a.comp --set picture=@a.npy --expect picture=@a.npy --validate").ok();
        assert_eq!(printed, format!("{}\n", (depth * height - 1) * width - 1), "{kind} {shape}");
    }
}

#[test]
fn one_value_among_many_is_named_when_it_does_not_fit_or_differs() {
    let folder = Folder::new();
    folder.shader("a.comp", "layout(binding = 0) buffer B { float v[]; }; void main() { v[4321] += 0.5; }");
    let doubles = |odd: f64| {
        let values = (0..5000).map(|index| if index == 4321 { odd } else { 1.0 });
        npy("<f8", false, "(5000,)", &Vec::from_iter(values.flat_map(f64::to_le_bytes)))
    };
    folder
        .write("ones.npy", doubles(1.0))
        .write("huge.npy", doubles(1e39))
        .write("inf.npy", doubles(f64::INFINITY));
    folder.refuses("run a.comp --set v=@huge.npy", 2, "1e39 does not fit in `v[4321]`");
    let expect = |flags: &str| folder.vkprintf(&format!("run a.comp --set v=@ones.npy --expect {flags}"));
    expect("v=@ones.npy --tolerance 0.49")
        .fails(1, "differs in 1 of 5000 values\n  v[4321] is 1.5, expected 1.0");
    expect("v=@ones.npy --tolerance 0.25 --rtol 0.25").ok();
    expect("v=@inf.npy --rtol 1").fails(1, "v[4321] is 1.5, expected inf");
}

#[test]
fn the_pixels_of_a_large_picture_become_shares_of_white() {
    let folder = Folder::new();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 300, 200);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[51, 102, 255].repeat(60_000)).unwrap();
    for format in ["rgba32f", "rgba8", "rgba16f"] {
        folder.write("a.png", &file).shader(
            "a.comp",
            &format!(
                "layout(binding = 0, {format}) uniform readonly image2D picture;
                void main() {{ debugPrintfEXT(\"%.3v4f\", imageLoad(picture, ivec2(299, 199))); }}"
            ),
        );
        assert_eq!(folder.vkprintf("run a.comp --set picture=@a.png").ok(), "0.200, 0.400, 1.000, 1.000\n");
    }
}

#[test]
fn a_row_that_is_unlike_the_others_is_named() {
    let folder = Folder::new();
    folder.shader("a.comp", "layout(binding = 0) buffer B { vec2 v[]; }; void main() { v[0].x++; }");
    for (odd, saying) in
        [("1.5", "line 50001 has 1 cell, but line 1 has 2"), ("1;2", "line 50001, column 1 is `1;2`")]
    {
        folder.write("a.csv", format!("{0}{odd}\n{0}", "0.25,0.5\n".repeat(50_000)));
        folder.refuses("run a.comp --set v=@a.csv", 2, saying);
    }
}

#[test]
fn an_array_is_saved_bit_for_bit_without_its_padding() {
    let folder = Folder::new();
    let signalling_nan = 0x7f80_0001;
    folder.write("a.bin", bytemuck::cast_slice::<u32, u8>(&[1, 2, signalling_nan, 99, 4])).shader(
        "a.comp",
        "layout(binding = 0) readonly buffer B { vec3 v[3]; }; void main() { debugPrintfEXT(\"%f\", v[2].x); }",
    );
    folder.vkprintf("run a.comp --set v=@a.bin --dump v=out.npy").ok();
    assert_eq!(folder.words("out.npy")[32..], [1, 2, signalling_nan, 4, 0, 0, 0, 0, 0]);
}

#[test]
fn a_large_picture_is_saved_with_each_value_rounded_and_clamped() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "layout(binding = 0, rgba32f) uniform writeonly image2D picture;
        void main() { imageStore(picture, ivec2(2099, 999), vec4(-1, 0.499, 0.5, 7)); }",
    );
    folder.vkprintf("run a.comp --len picture=2100x1000 --dump picture=out.png").ok();
    let file = std::io::Cursor::new(std::fs::read(folder.path("out.png")).unwrap());
    let mut pixels = vec![9; 8_400_000];
    png::Decoder::new(file).read_info().unwrap().next_frame(&mut pixels).unwrap();
    let (rest, last) = pixels.split_at(8_399_996);
    assert!(rest.iter().all(|&sample| sample == 0));
    assert_eq!(last, [0, 127, 128, 255]);
}

#[test]
fn a_large_draw_reaches_its_last_pixel_and_tests_its_depth() {
    let folder = Folder::new();
    folder.shader(
        "a.vert",
        "layout(location = 0) flat out float z;
        void main() {
            z = float[](0.5, 0.25, 0.75)[gl_VertexIndex / 3];
            gl_Position = vec4(vec2[](vec2(-1), vec2(4, -1), vec2(-1, 4))[gl_VertexIndex % 3], z, 1);
        }",
    );
    folder.shader(
        "a.frag",
        "layout(location = 0) flat in float z; layout(location = 0) out vec4 colour; void main() { colour = vec4(z); }",
    );
    let run = "run a.vert a.frag --vertices 9 --size 1501x1403 --dump colour[1402][1500] --validate";
    assert_eq!(folder.vkprintf(run).ok(), "colour[1402][1500] = [0.25,0.25,0.25,0.25]\n");
}

const BODIES: &str =
    "struct B { float mass; uint x; }; layout(binding = 0) buffer A { B b[]; }; void main() { b[0].x++; }";

/// How a run ended, and the most bytes that it held.
#[cfg(target_os = "linux")]
fn with_its_peak(folder: &Folder, flags: &str) -> (Ran, u64) {
    let stderr = std::fs::File::create(folder.path("stderr")).unwrap();
    #[allow(clippy::zombie_processes, reason = "wait4 reaps it")]
    let child = folder.command(&format!("run a.comp {flags}")).stderr(stderr).spawn().unwrap();
    let mut status = 0;
    // SAFETY: the child is ours, both pointers are valid, and zeros are a valid `rusage`.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        usage
    };
    let code = libc::WIFEXITED(status).then(|| libc::WEXITSTATUS(status));
    let stderr = String::from_utf8(folder.read("stderr")).unwrap();
    (Ran { code, stdout: String::new(), stderr }, usage.ru_maxrss as u64 * 1024)
}

/// A child starts with its parent's peak, so the text is never held here.
#[cfg(target_os = "linux")]
fn write_repeated(folder: &Folder, name: &str, [start, item, end]: [&str; 3], count: usize) -> u64 {
    use std::io::Write;
    let mut file = std::io::BufWriter::new(std::fs::File::create(folder.path(name)).unwrap());
    let parts = [start].into_iter().chain(std::iter::repeat_n(item, count)).chain([end]);
    parts.map(|part| file.write_all(part.as_bytes()).map(|()| part.len() as u64).unwrap()).sum()
}

#[test]
#[cfg(target_os = "linux")]
fn text_takes_at_most_four_times_its_file_and_its_data() {
    const ROWS: usize = 600_000;
    let folder = Folder::new();
    folder.shader("a.comp", BODIES).vkprintf("run a.comp").ok();
    let (_, least) = with_its_peak(&folder, "");
    for (file, parts) in [
        ("b.csv", ["name,mass,x\n", "Venus,1.25,2\n", "Mars,1.25,2"]),
        ("b.csv", ["name;mass;x\r\n", "Venus;1,25;2\r\n", "Mars;1,25;2"]),
        ("b.csv", ["", "1.25, 20, ", "1.25, 20"]),
        ("b.json", ["[", "[1.25, 200],", "[1.25, 200]]"]),
        ("b.json", ["[", r#"{"mass": 1.25, "x": 2},"#, r#"{"x": 2}]"#]),
    ] {
        let bytes = write_repeated(&folder, file, parts, ROWS);
        let (ran, peak) =
            with_its_peak(&folder, &format!("--set b=@{file} --expect b[{ROWS}].mass=1.25 --tolerance 2"));
        ran.ok();
        let taken = peak.saturating_sub(least);
        assert!(taken <= 4 * bytes + 8 * ROWS as u64, "{parts:?}: {taken} bytes for {bytes}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn large_text_aborts_no_process_that_is_short_of_memory() {
    let folder = Folder::new();
    folder.shader("a.comp", &BODIES.replace("float mass; uint x;", "double mass, x;"));
    write_repeated(&folder, "b.csv", ["name,mass,x\n", "V,1.5,2\n", ""], 3_000_000);
    write_repeated(&folder, "b.json", ["[", "1.5,2,", "1.5,2]"], 3_000_000);
    for file in ["b.csv", "b.json"] {
        // With no driver, the limit is for the data alone: room for the file, and not for its numbers.
        let script = format!("ulimit -d 131072; exec \"$0\" run a.comp --set b=@{file}");
        let mut command = std::process::Command::new("sh");
        command.args(["-c", &script]).arg(binary()).current_dir(folder.path(""));
        command.env("VK_DRIVER_FILES", "none").env("VK_ICD_FILENAMES", "none");
        Ran::from(command.output().unwrap()).fails(2, "past the limit of the host's memory");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_header_that_promises_more_than_the_device_holds_is_refused_unread() {
    const BYTES: u64 = 1_000_000_000;
    let folder = Folder::new();
    folder.shader("a.comp", "layout(binding = 0) buffer B { double v[]; }; void main() { v[0]++; }");
    let header = npy("|u1", false, &format!("({BYTES},)"), &[]);
    let file = std::fs::OpenOptions::new().write(true).open(folder.write("a.npy", &header).path("a.npy"));
    file.unwrap().set_len(header.len() as u64 + BYTES).unwrap();
    let (_, least) = with_its_peak(&folder, "");
    let (ran, peak) = with_its_peak(&folder, "--set v=@a.npy");
    ran.fails(2, "takes 8000000000 bytes, which is past the device's limit");
    assert!(peak < least + BYTES / 2, "{peak}");
}
