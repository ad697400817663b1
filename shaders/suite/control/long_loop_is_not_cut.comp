#version 460
// Printing spends none of a driver's loop budget.
// LINES: 20000
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = me; k < 20000u; k++) debugPrintfEXT("%u\n", k);
}
// CHECK: 0
// CHECK: 7282
// CHECK: 19999
