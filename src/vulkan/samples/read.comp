#version 450
// Packs a band of a multisampled image's rows into words. With DEPTH its samples are floats.
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 128) in;
layout(push_constant) uniform Band { uint sample_bytes, width, samples, first_row, count; };
layout(binding = 0) writeonly buffer Words { uint words[]; };
#ifdef DEPTH
layout(binding = 1) uniform texture2DMS image;
#define BITS floatBitsToUint
#else
layout(binding = 1) uniform utexture2DMS image;
#define BITS
#endif

uvec4 fetch(uint index) {
    uint texel = index / samples;
    return BITS(texelFetch(image, ivec2(texel % width, first_row + texel / width), int(index % samples)));
}

void main() {
    uint at = gl_GlobalInvocationID.x, word = 0;
    if (4 * at >= count * sample_bytes) return;
    for (uint byte = 0; byte < 4; byte += sample_bytes) {
        uint offset = 4 * at + byte;
        word |= fetch(min(offset / sample_bytes, count - 1))[offset % sample_bytes / 4] << (8 * byte);
    }
    words[at] = word;
}
