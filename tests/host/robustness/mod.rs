//! Seeded damage to good inputs: a quick form of the fuzz targets.

mod captures;
mod recordings;
mod targets;

use vkprintf::format::Registry;
use vkprintf::frontend::compile_file;

use crate::support::{files_under, project};

fn survives(target: fn(&[u8]) -> bool, samples: &[Vec<u8>], rounds: u32) {
    assert!(samples.iter().any(|sample| target(sample)), "a good input is accepted");
    let (rng, mut refused) = (&mut fastrand::Rng::with_seed(5), 0);
    for _ in 0..rounds {
        let mut bytes = rng.choice(samples).unwrap().clone();
        for _ in 0..rng.u8(1..4) {
            let (at, from) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
            match rng.u8(..12) {
                0 => bytes.truncate(at + 1),
                1..4 => bytes[at] = rng.u8(..),
                4..6 => bytes[at] = bytes[from],
                6..9 => bytes[at & !3] = bytes[from & !3],
                _ => bytes[at & !3..].iter_mut().take(4).for_each(|byte| *byte = [0, 0xff, b'9'][from % 3]),
            }
        }
        refused += u32::from(!target(&bytes));
    }
    assert!(refused > 0, "some damage is noticed");
}

#[test]
fn damaged_modules() {
    let shaders = [
        "abort/continue_with_branches.comp",
        "abort/barrier_in_a_loop.comp",
        "inputs/linked_list.comp",
        "inputs/specialized_sizes.comp",
        "fragment/resources.frag",
    ];
    let paths = shaders
        .iter()
        .map(|name| project(&format!("shaders/suite/{name}")))
        .chain(files_under(&project("tests/stages")));
    let modules: Vec<Vec<u8>> = paths
        .map(|path| bytemuck::cast_slice(&compile_file(path, &Default::default()).unwrap().spirv).to_vec())
        .collect();
    survives(targets::module, &modules, 6000);
}

#[test]
fn damaged_formats() {
    survives(
        targets::format,
        &[b"%-+#08.3v3hlf %*.*d %s".to_vec(), b"%4096.0e%%%ul%hhx%c%p%a%G".to_vec()],
        5000,
    );
}

#[test]
fn damaged_logs() {
    let log = std::fs::read(project("tests/fixtures/v1/log.bin")).unwrap();
    survives(targets::log, &[log[..56].to_vec(), log], 5000);
}

#[test]
fn damaged_registries() {
    let json = std::fs::read(project("tests/fixtures/v1/formats.json")).unwrap();
    survives(targets::registry, &[Registry::from_bytes(&json).unwrap().to_mesa_table(), json], 5000);
}

#[test]
fn damaged_data_files() {
    let files = files_under(&project("shaders/suite/files/data"));
    survives(
        targets::data_file,
        &files.iter().map(|path| std::fs::read(path).unwrap()).collect::<Vec<_>>(),
        3000,
    );
}
