#version 460
// Calls that differ only in a string literal.
// RUN:
// RUN: --hash-formats
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    debugPrintfEXT("%s\n", "left");
    debugPrintfEXT("%s\n", "right");
}
// CHECK: left
// CHECK: right
