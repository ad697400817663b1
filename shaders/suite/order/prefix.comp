#version 460
// --prefix gives the file, the line and the invocation.
// RUN: --prefix --groups 1,2
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
void main() {
    debugPrintfEXT("first\n");
    debugPrintfEXT("second\n");
}
// CHECK: prefix.comp:7 (0,0,0): first
// CHECK: prefix.comp:8 (0,0,0): second
// CHECK: prefix.comp:7 (1,0,0): first
// CHECK: prefix.comp:8 (1,0,0): second
// CHECK: prefix.comp:7 (0,1,0): first
// CHECK: prefix.comp:8 (0,1,0): second
// CHECK: prefix.comp:7 (1,1,0): first
// CHECK: prefix.comp:8 (1,1,0): second
