#version 460
// Infinities and NaN under every float conversion.
// RUN: --set values=inf,-inf,nan
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%f %e %g %a\n", values[me], values[me], values[me], values[me]);
    debugPrintfEXT("[%8f] [%-8e] [%08g] [%+f]\n", values[me], values[me], values[me], values[me]);
}
// CHECK: inf inf inf inf
// CHECK: [     inf] [inf     ] [     inf] [+inf]
// CHECK: -inf -inf -inf -inf
// CHECK: [    -inf] [-inf    ] [    -inf] [-inf]
// CHECK: nan nan nan nan
// CHECK: [     nan] [nan     ] [     nan] [+nan]
