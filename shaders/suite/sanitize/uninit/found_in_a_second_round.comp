#version 460
// A variable of a function starts unwritten in every call.
// RUN: --sanitize
layout(binding = 0) buffer Data { uint result; };
uint pick(uint round) {
    uint choice;
    if (round == 0u) choice = 7u;
    return choice;  // FINDING: uninit
}
void main() {
    for (uint round = 0u; round < 2u; round++) result += pick(round);
}
