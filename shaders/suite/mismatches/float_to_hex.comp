#version 460
// A float given to %x prints its bits.
// RUN: --set values=0.0,-0.0,1.5,-2.25,1234.5678,1e-05,1000000000000.0
// STDERR: `%x` is given a float
#extension GL_EXT_debug_printf : require
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%x %08X\n", values[me], values[me]);
}
// CHECK: 0 00000000
// CHECK: 80000000 80000000
// CHECK: 3fc00000 3FC00000
// CHECK: c0100000 C0100000
// CHECK: 449a522b 449A522B
// CHECK: 3727c5ac 3727C5AC
// CHECK: 5368d4a5 5368D4A5
