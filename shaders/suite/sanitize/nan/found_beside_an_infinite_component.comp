#version 460
// One component's infinity does not excuse another's.
// RUN: --sanitize --set big=1e30
layout(binding = 0) buffer Data { vec2 result; float big; };
void main() {
    vec2 pair = vec2(uintBitsToFloat(0x7f800000u), big);
    result = pair * big;  // FINDING: nan
}
