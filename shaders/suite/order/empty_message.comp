#version 460
// An empty message is an empty line.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    debugPrintfEXT("a");
    debugPrintfEXT("");
    debugPrintfEXT("b\n\n");
}
// CHECK: a
// CHECK:
// CHECK: b
// CHECK:
