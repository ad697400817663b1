#version 460
// RUN: --sanitize --set share=0
// CHECK: -200
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { float share; };
void main() {
    debugPrintfEXT("%g\n", max(log(share), -200.0));
}
