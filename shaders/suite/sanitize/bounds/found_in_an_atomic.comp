#version 460
// RUN: --sanitize --len bins=8 --groups 3
// STDERR: `bins[8]` is updated, but `bins` has 8 elements
// STDERR: in invocation (8,0,0); 4 times
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint bins[]; };
void main() {
    atomicAdd(bins[gl_GlobalInvocationID.x], 1u);  // FINDING: bounds
}
