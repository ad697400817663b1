#version 460
// Specialization constants of each type, set or at their default.
// RUN: --set FAST=true --set GAIN=0.25 --set #7=9
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(constant_id = 0) const bool FAST = false;
layout(constant_id = 1) const float GAIN = 1.0;
layout(constant_id = 7) const uint COUNT = 2u;
layout(constant_id = 2000) const int KEPT = -3;
void main() {
    debugPrintfEXT("%d %g %u %d\n", FAST, GAIN, COUNT, KEPT);
}
// CHECK: 1 0.25 9 -3
