#version 460
// A matrix prints column by column.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%g then %u\n", mat2x3(1, 2, 3, 4, 5, 6) * float(me + 1u), me);
}
// CHECK: 1, 2, 3, 4, 5, 6 then 0
// CHECK: 2, 4, 6, 8, 10, 12 then 1
// CHECK: 3, 6, 9, 12, 15, 18 then 2
