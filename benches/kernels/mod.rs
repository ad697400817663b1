//! The kernels in `shaders/`, and inputs of any size for them.

use std::path::{Path, PathBuf};

use crate::processes::{Result, places};

/// A kernel's flags for about so many elements, which `in.bin` holds.
type Flags = fn(u64) -> String;

pub const KERNELS: [(&str, Flags); 8] = [
    ("matrix_product", |n| {
        let (rows, shape) = (n / 1024, "--set inner=64 --set columns=1024 --set a=@in.bin --set b=@in.bin");
        format!("--groups 64,{} --set rows={rows} {shape} --len c={n}", rows / 16)
    }),
    ("reduction", |n| format!("--groups {0} --set values=@in.bin --len sums={0}", n / 1024)),
    ("scan", |n| format!("--groups {} --set values=@in.bin", n / 512)),
    ("softmax", |n| format!("--groups {} --set width=1024 --set logits=@in.bin --len shares={n}", n / 1024)),
    ("radix_sort", |n| format!("--groups {} --set keys=@in.bin", n / 256)),
    ("histogram", |n| format!("--groups {} --set values=@in.bin", n / 256)),
    ("blur", |n| format!("--groups 128,{} --len source=1024x{1} --len result=1024x{1}", n / 8192, n / 1024)),
    // Its elements are pairs of bodies, and there are sixteen times as many.
    ("nbody", |n| {
        let bodies = (16 * n).isqrt().next_multiple_of(64);
        format!("--groups {} --len bodies={bodies} --len moved={bodies} --set dt=1", bodies / 64)
    }),
];

pub fn source(name: &str) -> PathBuf {
    places::project(&format!("shaders/{name}.comp"))
}

/// Floats from 0 to 1, whose bits serve as keys too.
pub fn write_input(folder: &Path, elements: u64) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let values: Vec<f32> = (0..elements).map(|_| random.f32()).collect();
    Ok(std::fs::write(folder.join("in.bin"), bytemuck::cast_slice(&values))?)
}
