#version 460
// `nextPos` starts as the normal does and ends as the position does, and is neither.
// CASE: refused
// RUN: --set nextPos=@mesh.csv
// STDERR: add the columns to the file's name
// EXIT: 2
// CASE: with its columns, which a device fills up
// RUN: --set nextPos=@mesh.csv:z,0 --at-vertex 1
// CHECK: 6, 4, 0, 1
#extension GL_EXT_debug_printf : require
layout(location = 0) in vec4 nextPos;
void main() {
    gl_Position = nextPos;
    debugPrintfEXT("%v4g\n", nextPos);
}
