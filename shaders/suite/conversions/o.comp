#version 460
// %o writes octal.
// RUN: --set values=0,1,8,15,16,255,4096,65535,99999999,100000000,2147483648,3735928559,4294967295
#extension GL_EXT_debug_printf : require
layout(local_size_x = 13) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%o\n", values[me]);
}
// CHECK: 0
// CHECK: 1
// CHECK: 10
// CHECK: 17
// CHECK: 20
// CHECK: 377
// CHECK: 10000
// CHECK: 177777
// CHECK: 575360377
// CHECK: 575360400
// CHECK: 20000000000
// CHECK: 33653337357
// CHECK: 37777777777
