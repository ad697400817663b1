#version 460
// Flags, width and precision apply to each component.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("[%+7.1v2f] [%-4v2u] [%#06v2x]\n", vec2(me, -1.25), uvec2(me, 100), uvec2(me, 255));
}
// CHECK: [   +0.0,    -1.2] [0   , 100 ] [000000, 0x00ff]
// CHECK: [   +1.0,    -1.2] [1   , 100 ] [0x0001, 0x00ff]
// CHECK: [   +2.0,    -1.2] [2   , 100 ] [0x0002, 0x00ff]
