#version 460
// %u, %x and %o read a negative int as its 32 bits.
// RUN: --set values=-1,-42,-99999999,-2147483648
#extension GL_EXT_debug_printf : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u %x %o\n", values[me], values[me], values[me]);
}
// CHECK: 4294967295 ffffffff 37777777777
// CHECK: 4294967254 ffffffd6 37777777726
// CHECK: 4194967297 fa0a1f01 37202417401
// CHECK: 2147483648 80000000 20000000000
