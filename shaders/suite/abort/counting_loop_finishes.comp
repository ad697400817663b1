#version 460
// A short loop of atomics is no waiting loop.
// EXIT: 3
// STDERR: abort: early
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Counts { uint counts[16]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    if (me == 0u) abortEXT("early");
    uint sum = 0u;
    for (uint k = 0u; k < 10u; k++) sum += atomicAdd(counts[me], 1u);
    debugPrintfEXT("%u\n", sum);
}
// CHECK: 45
// CHECK: 45
// CHECK: 45
// CHECK: 45
// CHECK: 45
// CHECK: 45
// CHECK: 45
// CHECK: 45
// CHECK: 45
// CHECK: 45
// CHECK: 45
// CHECK: 45
// CHECK: 45
// CHECK: 45
// CHECK: 45
