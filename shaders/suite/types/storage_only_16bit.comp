#version 460
// 16-bit values from a shader that may only load and store them.
// RUN: --set pairs=1.5,-2,0.25,1024 --set counts=-7,300 --trace copy --trace count
// REQUIRES: storageBuffer16BitAccess
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { f16vec2 pairs[2]; f16vec2 copy[2]; int16_t counts[2]; int16_t count; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    copy[me] = pairs[me];
    count = counts[me];
}
// CHECK: copy[0] = 1.5, -2
// CHECK: count = -7
// CHECK: copy[1] = 0.25, 1024
// CHECK: count = 300
