"""Squares three numbers with wgpu, whose shader cannot print."""

import numpy
from wgpu.utils.compute import compute_with_buffers

SOURCE: str = """
@group(0) @binding(0) var<storage, read> numbers: array<i32>;
@group(0) @binding(1) var<storage, read_write> squares: array<i32>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    squares[id.x] = numbers[id.x] * numbers[id.x];
}
"""

print(compute_with_buffers({0: numpy.array([3, 4, -5], numpy.int32)}, {1: (3, "i")}, SOURCE, n=3)[1].tolist())
