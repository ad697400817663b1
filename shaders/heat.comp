#version 460
// Heat spreads along a rod whose ends let none out. Swap `now` and `next` after each step.
// RUN: --set now=0,0,16,0,0 --steps 2 --swap now,next --sanitize --expect now=1,4,6,4,1
layout(local_size_x = 64) in;
layout(constant_id = 0) const float RATE = 0.25;
layout(binding = 0) readonly buffer Now { float now[]; };
layout(binding = 1) writeonly buffer Next { float next[]; };

void main() {
    int cell = int(gl_GlobalInvocationID.x), last = now.length() - 1;
    if (cell > last) return;
    float inflow = RATE * (now[max(cell - 1, 0)] + now[min(cell + 1, last)] - 2.0 * now[cell]);
    next[cell] = now[cell] + inflow;
}
