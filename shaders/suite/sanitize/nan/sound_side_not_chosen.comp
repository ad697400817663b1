#version 460
// RUN: --sanitize --expect inverses=0,1,0.5,0 --expect pair=0,0.25 --set pair=0,4
layout(local_size_x = 3) in;
layout(binding = 0) buffer Data { float inverses[4]; vec2 pair; };
void main() {
    float x = float(gl_LocalInvocationIndex);
    inverses[gl_LocalInvocationIndex] = mix(0.0, 1.0 / x, x != 0.0);
    if (x == 0.0) {
        vec2 inverse = 1.0 / pair;
        pair = mix(inverse, vec2(0.0), equal(pair, vec2(0.0)));
    }
}
