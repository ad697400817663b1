#version 460
// RUN: --sanitize --expect weights=1,1,0,0
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { float weights[4]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    float logit = weights[i] + (i < 2u ? 0.0 : -1.0 / 0.0);
    weights[i] = exp(0.5 * logit - 0.0);
}
