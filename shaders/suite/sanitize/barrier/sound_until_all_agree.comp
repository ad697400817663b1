#version 460
// RUN: --sanitize --expect rounds=8
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint rounds; };
shared bool has_changed;
void main() {
    uint left = gl_LocalInvocationIndex, round = 0u;
    bool goes_on = true;
    for (; goes_on; round++) {
        has_changed = false;
        barrier();
        if (left > 0u) left--, has_changed = true;
        barrier();
        goes_on = has_changed;
        barrier();
    }
    rounds = round;
}
