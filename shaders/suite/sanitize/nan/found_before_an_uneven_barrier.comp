#version 460
// A driver may drop these invocations at the barrier, before they can say what they suspect.
// REQUIRES: cpu
// RUN: --sanitize=nan
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { float values[]; };
float bend(float v) { return v * 0.5 + v * v * 0.125; }
float bend4(float v) { return bend(bend(bend(bend(v)))); }
void main() {
    uint me = gl_LocalInvocationIndex;
    if (me >= 16u) return;
    values[me] = bend4(bend4(bend4(bend4(values[me])))) + 1.0 / float(me);  // FINDING: nan
    barrier();
}
