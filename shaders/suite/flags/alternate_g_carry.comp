#version 460
// %#g keeps six digits when rounding carries, as C99 says.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%#g\n", 999999.5 + float(me));
}
// CHECK: 1.00000e+06
