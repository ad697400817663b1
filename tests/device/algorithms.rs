//! The samples of many passes, run by the commands in `docs/passes.md` and held to the host's results.

use crate::support::{Folder, project};

/// A folder that has the samples where the page's commands look for them.
fn samples() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("shaders")).unwrap();
    for name in ["sort.hlsl", "heat.comp", "lit.vert", "lit.frag", "octahedron.csv", "octahedron_faces.csv"] {
        folder.write(&format!("shaders/{name}"), std::fs::read(project(&format!("shaders/{name}"))).unwrap());
    }
    folder
}

/// The page's command that runs a sample, and what the page shows it to print.
fn documented(sample: &str) -> (String, String) {
    let page = std::fs::read_to_string(project("docs/passes.md")).unwrap().replace("\\\n", "");
    let (_, block) = page.split_once(&format!("$ vkprintf run shaders/{sample}")).unwrap();
    let (flags, shown) = block.split_once("```").unwrap().0.split_once('\n').unwrap();
    (format!("run shaders/{sample}{flags} --validate"), shown.to_owned())
}

fn dumped<T: serde::de::DeserializeOwned>(folder: &Folder, name: &str) -> T {
    serde_json::from_slice(&folder.read(name)).unwrap()
}

#[test]
fn the_documented_commands_print_what_the_page_shows() {
    for (command, shown) in ["sort.hlsl", "heat.comp", "lit.vert"].map(documented) {
        let ran = samples().vkprintf(&command);
        assert_eq!((ran.code, ran.stdout + &ran.stderr), (Some(0), shown));
    }
}

#[test]
fn a_radix_sort_of_three_passes_sorts_as_the_host_does() {
    let (folder, rng) = (samples(), &mut fastrand::Rng::with_seed(5));
    let mut keys: Vec<u32> = (0..1000).map(|index| rng.u32(..) >> (index % 32)).collect();
    folder.write("keys.bin", bytemuck::cast_slice(&keys));
    let sort = "shaders/sort.hlsl --entry";
    let run = format!(
        "run {sort} count --groups 4 --then {sort} scan --then {sort} scatter --groups 4 \
        --each shift=0,8,16,24 --swap keys,spare --set keys=@keys.bin --dump keys=sorted.bin --validate"
    );
    keys.sort();
    for checks in ["", "--sanitize"] {
        folder.vkprintf(&format!("{run} {checks}")).ok();
        assert_eq!(folder.words("sorted.bin"), keys);
    }
}

#[test]
fn heat_spreads_for_501_steps_as_on_the_host() {
    let (folder, rng) = (samples(), &mut fastrand::Rng::with_seed(6));
    let mut rod: Vec<f64> = (0..100).map(|_| f64::from(rng.u8(..))).collect();
    folder.write("rod.json", serde_json::to_string(&rod).unwrap());
    let flags = "--groups 2 --set now=@rod.json --set RATE=0.125 --swap now,next --dump now=after.json";
    folder.vkprintf(&format!("run shaders/heat.comp --steps 501 {flags} --validate")).ok();
    for _ in 0..501 {
        let step =
            |cell: usize| 0.75 * rod[cell] + 0.125 * (rod[cell.saturating_sub(1)] + rod[(cell + 1).min(99)]);
        rod = (0..100).map(step).collect();
    }
    let found: Vec<f64> = dumped(&folder, "after.json");
    // One step more or less moves some cell by more than 0.01.
    assert!(found.len() == 100 && found.iter().zip(&rod).all(|(a, b)| (a - b).abs() < 2e-3), "{found:?}");
}

/// Where a ray along z first meets the octahedron |x| + |y| + |z| = 1, as the viewer sees it.
fn first_hit([x, y]: [f64; 2], turn: f64, tilt: f64) -> Option<[f64; 3]> {
    let ((turn_sin, turn_cos), (tilt_sin, tilt_cos)) = (turn.sin_cos(), tilt.sin_cos());
    let is_inside = |&[x, y, z]: &[f64; 3]| {
        let (y, z) = (tilt_cos * y + tilt_sin * z, tilt_cos * z - tilt_sin * y);
        (turn_cos * x - turn_sin * z).abs() + y.abs() + (turn_sin * x + turn_cos * z).abs() <= 1.0
    };
    (-4000..=4000).map(|step| [x, y, f64::from(step) / 4000.0]).find(is_inside)
}

/// Each corner's normal is its position, so that holds between them too.
fn light_at([x, y, z]: [f64; 3]) -> f64 {
    let length = (x * x + y * y + z * z).sqrt();
    0.4 + 0.6 * ((-x - 2.0 * y - 2.0 * z) / 3.0 / length).max(0.0)
}

#[test]
fn a_lit_mesh_has_the_pixels_that_rays_give_on_the_host() {
    // Vulkan lets a device snap vertices to a sixteenth of a pixel, which shows on a steep face.
    const SNAP: f64 = 1.0 / 16.0;
    let (folder, (command, _)) = (samples(), documented("lit.vert"));
    folder
        .vkprintf(&format!("{command} --size 24x24 --set turn=0.5 --set tilt=0.3 --dump colour=colour.json"))
        .ok();
    let (picture, mut lit): (Vec<Vec<[f64; 4]>>, u32) = (dumped(&folder, "colour.json"), 0);
    for (row, column) in (0..24).flat_map(|row| (0..24).map(move |column| (row, column))) {
        let ray = |[right, down]: [f64; 2]| {
            let pixel = [column as f64 + right, row as f64 + down];
            first_hit(pixel.map(|along| ((along + 0.5) / 12.0 - 1.0) / 0.9), 0.5, 0.3)
        };
        let offsets = [[0.0, 0.0], [-SNAP, -SNAP], [-SNAP, SNAP], [SNAP, -SNAP], [SNAP, SNAP]];
        let lights: Vec<f64> = offsets.into_iter().filter_map(ray).map(light_at).collect();
        let found = picture[row][column];
        if lights.is_empty() {
            assert_eq!(found, [0.0; 4], "at {column}, {row}");
        } else if lights.len() == offsets.len() {
            let light = found[0];
            let is_among =
                lights.iter().any(|&l| l < light + 0.002) && lights.iter().any(|&l| l > light - 0.002);
            let painted = [light, 0.6 * light, 0.2 * light, 1.0];
            let is_painted = found.iter().zip(painted).all(|(a, b)| (a - b).abs() < 1e-5);
            assert!(is_among && is_painted, "at {column}, {row}: {found:?}, for lights of {lights:?}");
            lit += 1;
        }
    }
    assert!(lit > 150);
}

#[test]
fn a_shadertoy_picture_has_its_origin_at_the_bottom_and_no_alpha() {
    let folder = Folder::new();
    let mut file = Vec::new();
    png::Encoder::new(&mut file, 1, 2).write_header().unwrap().write_image_data(&[255, 51]).unwrap();
    let source = "void mainImage(out vec4 c, vec2 p) { c = vec4(p.y / 2.5, texelFetch(iChannel0, ivec2(0), 0).r, 0, 0); }";
    folder.write("toy.frag", source).write("in.png", file);
    folder.vkprintf("run toy.frag --size 1x2 --set iChannel0=@in.png --image out.png --validate").ok();
    let mut pixels = [0; 6];
    let decoder = png::Decoder::new(std::io::Cursor::new(folder.read("out.png")));
    decoder.read_info().unwrap().next_frame(&mut pixels).unwrap();
    assert_eq!(pixels, [153, 51, 0, 51, 51, 0]);
}
