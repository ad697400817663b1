#version 460
// #include, -I and -D, with lines in the right file.
// RUN: -I include -D SCALE=5u --prefix
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
#include "note.glsl"
#include <note.glsl>
void main() {
    uint me = gl_GlobalInvocationID.x;
    note(me + 1u);
    debugPrintfEXT("back\n");
}
// CHECK: include/note.glsl:3 (0,0,0): "included"	5
// CHECK: include.comp:11 (0,0,0): back
