// Three languages share one buffer by its name, and a trace need match in only one.
// REQUIRES: hlsl
// RUN: --set cells=1,2 --then languages.hlsl --then languages.comp --trace sum --dump cells
// CASE: plain
// LINES: 2
// CHECK: cells = [12,14]
// CASE: a pattern that matches in none
// RUN: --trace sums
// STDERR: nothing named `sums` is stored to
// EXIT: 2
@group(0) @binding(0) var<storage, read_write> cells: array<u32>;
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) me: u32) { cells[me] *= 2u; }
