#version 460
// The halves of a uint64 stay in order.
// RUN: --set values=0,1,4294967295,4294967296,81985529216486895,10000000000000000000,18446744073709551615
// REQUIRES: shaderInt64
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Values { uint64_t values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u %x %#018X %o\n", values[me], values[me], values[me], values[me]);
}
// CHECK: 0 0 000000000000000000 0
// CHECK: 1 1 0X0000000000000001 1
// CHECK: 4294967295 ffffffff 0X00000000FFFFFFFF 37777777777
// CHECK: 4294967296 100000000 0X0000000100000000 40000000000
// CHECK: 81985529216486895 123456789abcdef 0X0123456789ABCDEF 4432126361152746757
// CHECK: 10000000000000000000 8ac7230489e80000 0X8AC7230489E80000 1053071060221172000000
// CHECK: 18446744073709551615 ffffffffffffffff 0XFFFFFFFFFFFFFFFF 1777777777777777777777
