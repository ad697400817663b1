#version 450
// A depth of 24 bits that is read as a float and written again may come out a step off. This moves each of a band's
// attempts towards a float that gives the depth that is wanted. Those follow the attempts.
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 128) in;
layout(push_constant) uniform Band { uint sample_bytes, width, samples, first_row, count; };
layout(binding = 0) buffer Depths { float depths[]; };
layout(binding = 1) uniform texture2DMS image;

const float STEP = 1.0 / 16777216.0;

void main() {
    uint index = gl_GlobalInvocationID.x, texel = index / samples;
    if (index >= count) return;
    float stored = texelFetch(image, ivec2(texel % width, first_row + texel / width), int(index % samples)).x;
    // From a half on, floats are a whole step apart.
    float nudge = depths[index] < 0.5 ? 0.5 * STEP : STEP;
    depths[index] = clamp(depths[index] + sign(depths[count + index] - stored) * nudge, 0.0, 1.0);
}
