//! The shaders under `shaders/`, and the tutorial.

use crate::support::{Folder, project};

#[test]
fn the_tutorials_commands_print_what_it_shows() {
    let (folder, tutorial) = (Folder::new(), std::fs::read_to_string(project("docs/tutorial.md")).unwrap());
    folder.copy("shaders/prefix_sum.comp").copy("shaders/row_sums.comp");
    let blocks: Vec<&str> = tutorial
        .split("```console\n$ vkprintf ")
        .skip(1)
        .map(|rest| rest.split_once("```").unwrap().0)
        .collect();
    assert_eq!(blocks.len(), 6);
    for (arguments, shown) in blocks.iter().map(|block| block.split_once('\n').unwrap()) {
        let ran = folder.vkprintf(arguments);
        assert_eq!(ran.stdout + &ran.stderr, shown);
    }
}

#[test]
fn the_samples_run_with_no_flag_and_pass_their_own_directives() {
    let (folder, kernels) =
        (Folder::new(), ["matrix_product", "reduction", "scan", "softmax", "radix_sort", "histogram"]);
    for name in ["hello", "nbody", "blur", "prefix_sum"].into_iter().chain(kernels) {
        folder.copy(&format!("shaders/{name}.comp")).vkprintf(&format!("run {name}.comp --validate")).ok();
    }
    assert!(folder.vkprintf("test . --validate").ok().ends_with("10 passed, 0 failed, 0 skipped\n"));
}

#[test]
fn an_n_body_step_matches_the_host() {
    let rng = &mut fastrand::Rng::with_seed(3);
    let bodies: Vec<[f64; 7]> =
        (0..100).map(|_| [(); 7].map(|()| f64::from(rng.u8(1..200)) / 16.0)).collect();
    let step = |body: &[f64; 7]| {
        let mut moved = *body;
        for other in &bodies {
            let toward = [0, 1, 2].map(|axis| other[axis] - body[axis]);
            let squared = toward.iter().map(|along| along * along).sum::<f64>() + 0.25;
            (0..3).for_each(|axis| moved[4 + axis] += 0.125 * toward[axis] * other[3] / squared.powf(1.5));
        }
        (0..3).for_each(|axis| moved[axis] += 0.125 * moved[4 + axis]);
        moved
    };
    let csv = |rows: Vec<[f64; 7]>| {
        rows.iter().map(|row| row.map(|value| value.to_string()).join(",") + "\n").collect::<String>()
    };
    let folder = Folder::new();
    folder
        .copy("shaders/nbody.comp")
        .write("before.csv", csv(bodies.clone()))
        .write("after.csv", csv(bodies.iter().map(step).collect()));
    let run = "run nbody.comp --validate --set TILE=32 --groups 4 --set SOFTENING=0.25 --set bodies=@before.csv --expect moved=@after.csv --tolerance 1e-4";
    folder.vkprintf(&format!("{run} --set dt=0.125")).ok();
    folder.vkprintf(&format!("{run} --set dt=0.126")).fails(1, "moved[0].position[0] is");
}

#[test]
fn a_blur_from_png_to_png_matches_the_host() {
    let (width, height, rng) = (13, 10, &mut fastrand::Rng::with_seed(4));
    let pixels: Vec<u8> = (0..width * height * 4).map(|_| rng.u8(..)).collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    let folder = Folder::new();
    folder.copy("shaders/blur.comp").write("in.png", file);
    folder.vkprintf("run blur.comp --validate --groups 2,2 --set source=@in.png --len result=13x10 --dump result=out.png").ok();

    let mut blurred = vec![0; pixels.len()];
    png::Decoder::new(std::io::Cursor::new(folder.read("out.png")))
        .read_info()
        .unwrap()
        .next_frame(&mut blurred)
        .unwrap();
    for (index, &found) in (0i32..).zip(&blurred) {
        let (x, y, channel) = (index / 4 % width, index / 4 / width, index % 4);
        let near = |tap: i32| {
            pixels[(((y + tap / 3 - 1).clamp(0, height - 1) * width + (x + tap % 3 - 1).clamp(0, width - 1))
                * 4
                + channel) as usize]
        };
        // Vulkan lets a device store either of the two nearest values.
        let mean = (0..9).map(|tap| f64::from(near(tap))).sum::<f64>() / 9.0;
        assert!((f64::from(found) - mean).abs() < 1.0, "{found} at {x}, {y} is not {mean}");
    }
}

#[test]
fn a_fragment_shaders_picture_is_saved() {
    let folder = Folder::new();
    folder.shader("a.frag", "layout(location = 0) in vec2 uv;\nlayout(location = 0) out vec4 colour;\nvoid main() { colour = vec4(uv, 2.0, 1.0); }");
    folder.vkprintf("run a.frag --size 2x1 --image out.png --validate").ok();
    let mut pixels = [0; 8];
    png::Decoder::new(std::io::Cursor::new(folder.read("out.png")))
        .read_info()
        .unwrap()
        .next_frame(&mut pixels)
        .unwrap();
    assert_eq!(pixels, [64, 128, 255, 255, 191, 128, 255, 255]);
}
