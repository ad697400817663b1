#version 460
// %d reads a uint past 2^31 as C does: negative.
// RUN: --set values=4096,65535,99999999,100000000,2147483648,3735928559,4294967295
#extension GL_EXT_debug_printf : require
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%d\n", values[me]);
}
// CHECK: 4096
// CHECK: 65535
// CHECK: 99999999
// CHECK: 100000000
// CHECK: -2147483648
// CHECK: -559038737
// CHECK: -1
