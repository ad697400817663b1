#version 460
#extension GL_EXT_debug_printf : require
layout(local_size_x = 4) in;
struct Body { vec2 place; float mass; };
layout(binding = 0) buffer Values { float values[]; };
layout(binding = 1) buffer Bodies { Body bodies[]; };
shared float tile[4];

float scaled(float x, float by) {
    float result = x * by; // @scaled
    return result; // @return
}

void main() {
    uint me = gl_GlobalInvocationID.x; // @first
    float sum = 0.0; // @second
    for (uint i = 0u; i < 4u; i++) { // @loop
        if (i == 2u) { // @if
            continue; // @continue
        }
        sum += scaled(values[me + i], 2.0); // @sum
    }
    tile[me] = sum; // @tile
    barrier(); // @barrier
    Body body = Body(vec2(sum, tile[3u - me]), 5.0); // @body
    debugPrintfEXT("sum %g\n", sum); // @print
    bodies[me] = body; // @store
    values[8u + me] = body.place.y; // @last
}
