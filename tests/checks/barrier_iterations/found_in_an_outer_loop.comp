#version 460
// REQUIRES: cpu
// RUN: --sanitize
layout(local_size_x = 32) in;
void main() {
    for (uint turn = 0u; turn < 2u; turn++) {
        for (uint i = 0u; i < (turn ^ gl_LocalInvocationIndex / 16u); i++) barrier();  // FINDING: barrier
    }
}
