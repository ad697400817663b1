#version 450
// Gives each sample its bits from a band that read.comp could have packed: its colour, its DEPTH, or one bit of its STENCIL.
layout(push_constant) uniform Band { uint sample_bytes, width, samples, first_row, stencil_bit; };
layout(binding = 0) readonly buffer Words { uint words[]; };
#if !defined(DEPTH) && !defined(STENCIL)
layout(location = 0) out uvec4 colour;
#endif

void main() {
    uint texel = (uint(gl_FragCoord.y) - first_row) * width + uint(gl_FragCoord.x);
    uint offset = (texel * samples + gl_SampleID) * sample_bytes;
    uvec4 bits = uvec4(0);
    for (uint word = 0; 4 * word < sample_bytes; word++) bits[word] = words[offset / 4 + word];
    if (sample_bytes < 4) bits.x = bitfieldExtract(bits.x, int(8 * (offset % 4)), int(8 * sample_bytes));
#if defined(DEPTH)
    gl_FragDepth = uintBitsToFloat(bits.x);
#elif defined(STENCIL)
    if ((bits.x & stencil_bit) != stencil_bit) discard;
#else
    colour = bits;
#endif
}
