#version 460
// # gives octal exactly one leading zero.
// RUN: --set values=0,7,255,11259375,4294967295
#extension GL_EXT_debug_printf : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%#o %#.0o %#.5o [%#8o]\n", values[me], values[me], values[me], values[me]);
}
// CHECK: 0 0 00000 [       0]
// CHECK: 07 07 00007 [      07]
// CHECK: 0377 0377 00377 [    0377]
// CHECK: 052746757 052746757 052746757 [052746757]
// CHECK: 037777777777 037777777777 037777777777 [037777777777]
