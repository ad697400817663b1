#version 460
// Invocations leave each loop in different rounds. lavapipe 22.3 and SwiftShader read 0 in those that have left.
// RUN: --set given=11,1,2,13,0,14 --expect after_test=11,13,13,13 --expect after_break=11,13,13,13
// RUN: --set given=11,1,2,13,0,14 --expect returned=11,13,13,13 --expect tickets=4,4,4,4
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint given[6], after_test[4], after_break[4], returned[4], tickets[4], counts[4]; };

uint element(uint i) { return given[i]; }

uint first_large(uint i) {
    for (;; i++) {
        uint x = given[i];
        if (x >= 10u) return x;
    }
}

void main() {
    uint me = gl_LocalInvocationIndex, i = me, x;
    do x = given[i++]; while (x < 10u);
    after_test[me] = x;

    for (i = me;; i++) {
        x = element(i);
        if (x >= 10u) break;
    }
    after_break[me] = x;
    returned[me] = first_large(me);

    counts[me] = me;
    do x = atomicAdd(counts[me], 1u); while (x < 4u);
    tickets[me] = x;
}
