#version 460
// RUN: --sanitize --set share=0 --set bias=1
// CHECK: 0.000
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { float share, bias; };
void main() {
    debugPrintfEXT("%.3f\n", exp(log(share) + bias));
}
