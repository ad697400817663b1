#version 460
// Switch cases, with a fall-through and a default.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 12) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    switch (me % 4u) {
    case 0u: debugPrintfEXT("%u zero\n", me);
    case 1u: debugPrintfEXT("%u low\n", me); break;
    default: debugPrintfEXT("%u high\n", me);
    }
}
// CHECK: 0 zero
// CHECK: 0 low
// CHECK: 1 low
// CHECK: 2 high
// CHECK: 3 high
// CHECK: 4 zero
// CHECK: 4 low
// CHECK: 5 low
// CHECK: 6 high
// CHECK: 7 high
// CHECK: 8 zero
// CHECK: 8 low
// CHECK: 9 low
// CHECK: 10 high
// CHECK: 11 high
