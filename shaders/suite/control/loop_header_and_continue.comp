#version 460
// Calls in the condition and the continue expression of a loop.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 4) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = 0u; (debugPrintfEXT("%u test %u\n", me, k), k < me); debugPrintfEXT("%u step\n", me)) k++;
}
// CHECK: 0 test 0
// CHECK: 1 test 0
// CHECK: 1 step
// CHECK: 1 test 1
// CHECK: 2 test 0
// CHECK: 2 step
// CHECK: 2 test 1
// CHECK: 2 step
// CHECK: 2 test 2
// CHECK: 3 test 0
// CHECK: 3 step
// CHECK: 3 test 1
// CHECK: 3 step
// CHECK: 3 test 2
// CHECK: 3 step
// CHECK: 3 test 3
