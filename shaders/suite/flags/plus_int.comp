#version 460
// + signs a signed conversion only.
// RUN: --set values=0,5,-5,1234,-123456,2147483647
#extension GL_EXT_debug_printf : require
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%+d [%+8i] %+u %+x\n", values[me], values[me], values[me], values[me]);
}
// CHECK: +0 [      +0] 0 0
// CHECK: +5 [      +5] 5 5
// CHECK: -5 [      -5] 4294967291 fffffffb
// CHECK: +1234 [   +1234] 1234 4d2
// CHECK: -123456 [ -123456] 4294843840 fffe1dc0
// CHECK: +2147483647 [+2147483647] 2147483647 7fffffff
