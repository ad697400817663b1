#version 460
// Descriptor arrays at one binding share their elements, and each is set and dumped in its own type.
// RUN: --set floats[1]=1.5,2 --set words[2]=7 --dump floats[2] --dump words[1] --expect second[0][0]=9
// CHECK: floats[2] = {"f":[3.0]}
// CHECK: words[1] = {"u":[1069547520,1073741824]}
layout(binding = 0) buffer Words { uint u[]; } words[2 + 1];
layout(binding = 0) buffer Floats { float f[]; } floats[4];
layout(binding = 1, r32ui) uniform uimage2D first;
layout(binding = 1, r32ui) uniform uimage2D second;
void main() {
    words[2].u[0] = floatBitsToUint(2.0 * floats[1].f[0]);
    imageStore(first, ivec2(0), uvec4(9u + imageLoad(second, ivec2(1)).x));
}
