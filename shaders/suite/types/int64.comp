#version 460
// An int64 is read whole, with or without a length.
// RUN: --set values=0,-1,2147483648,-2147483649,4294967296,-5000000000,10000000000000000,9223372036854775807,-9223372036854775808
// REQUIRES: shaderInt64
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 9) in;
layout(binding = 0) readonly buffer Values { int64_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%d %lld %+22d\n", values[me], values[me], values[me]);
}
// CHECK: 0 0                     +0
// CHECK: -1 -1                     -1
// CHECK: 2147483648 2147483648            +2147483648
// CHECK: -2147483649 -2147483649            -2147483649
// CHECK: 4294967296 4294967296            +4294967296
// CHECK: -5000000000 -5000000000            -5000000000
// CHECK: 10000000000000000 10000000000000000     +10000000000000000
// CHECK: 9223372036854775807 9223372036854775807   +9223372036854775807
// CHECK: -9223372036854775808 -9223372036854775808   -9223372036854775808
