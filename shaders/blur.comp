#version 460
// A 3x3 box blur that repeats the edge: PNG in, PNG out.
// RUN: --sanitize --set source=0,0,0,1,0.6,0,0,1 --len result=2x1 --expect result=0.2,0,0,1,0.4,0,0,1
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) readonly uniform image2D source;
layout(binding = 1, rgba8) writeonly uniform image2D result;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy), last = imageSize(source) - 1;
    if (any(greaterThanEqual(at, imageSize(result)))) return;
    vec4 sum = vec4(0.0);
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) sum += imageLoad(source, clamp(at + ivec2(dx, dy), ivec2(0), last));
    imageStore(result, at, sum / 9.0);
}
