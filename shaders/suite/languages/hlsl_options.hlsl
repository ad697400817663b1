// Macros, folders of includes and traces work as in the other languages, and lines are the file's own.
// REQUIRES: hlsl
// RUN: -D SCALE=3 -I include --prefix --trace squared,light --len o=1
// CHECK: hlsl_options.hlsl:12 (0,0,0): squared = 9
// CHECK: hlsl_options.hlsl:13 (0,0,0): light = 1, 9, 0, 1
// CHECK: hlsl_options.hlsl:14 (0,0,0): 9
#include "had.hlsli"
RWStructuredBuffer<float> o;
[numthreads(1, 1, 1)]
void kernel() {
    float2x2 scale = o[0] + SCALE;
    float squared = had(scale, scale)[0][1];
    float4 light = lit(squared, -1, 2);
    printf("%g\n", light.y);
}
