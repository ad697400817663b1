#version 460
// RUN: --sanitize --set sum=5
// CHECK: 5 1
#extension GL_EXT_debug_printf : require
layout(constant_id = 0) const float WEIGHT = 0.0;
layout(binding = 0) buffer Data { float sum; };
void main() {
    debugPrintfEXT("%g %g\n", mix(sum, sum / WEIGHT, WEIGHT > 0.0), min(sum / WEIGHT, 1.0));
}
