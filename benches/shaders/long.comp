#version 450
// One invocation with over a million events. The debugger's benchmark stops at its last statement.
layout(local_size_x = 1) in;
layout(binding = 0) buffer Out { uint last[64]; uint result; };

uint scramble(uint x) {
    x ^= x << 13;
    x ^= x >> 17;
    return x ^ (x << 5);
}

void main() {
    uint state = 1u;
    for (uint i = 0u; i < 150000u; i++) {
        state = scramble(state);
        last[i % 64u] = state;
    }
    result = state;
}
