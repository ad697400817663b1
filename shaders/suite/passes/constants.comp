#version 460
// Macros and constants hold from their pass on, and a uniform's value reaches every pass.
// CASE: in order
// RUN: -D K=1 --set pushed=10 --then constants.comp --set FIXED=7 --then constants.comp -D K=2 --set pushed=30 \
//      --set everywhere=5 --prefix
// CHECK: constants.comp:19 pass 0 (0,0,0): 1 10 3 5
// CHECK: constants.comp:19 pass 1 (0,0,0): 1 10 7 5
// CHECK: constants.comp:19 pass 2 (0,0,0): 2 30 7 5
// CASE: too late for the first pass
// RUN: -D K=1 --then constants.comp --set pushed=4
// CHECK: 1 0 3 0
// CHECK: 1 4 3 0
// STDERR: `pushed` is 0 in pass 0, since it is set only from pass 1 on
#extension GL_EXT_debug_printf : require
layout(constant_id = 0) const uint FIXED = 3u;
layout(push_constant) uniform Push { uint pushed; };
layout(binding = 0) uniform Settings { uint everywhere; };
void main() {
    debugPrintfEXT("%d %u %u %u\n", K, pushed, FIXED, everywhere);
}
