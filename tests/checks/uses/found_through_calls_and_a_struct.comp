#version 460
// The finding names the call that mattered.
// RUN: --sanitize --set x=-4
// STDERR: `sqrt(-4)`
// STDERR: in `root_of`, called at found_through_calls_and_a_struct.comp:13
layout(binding = 0) buffer Data { float x; float result; };
struct Hit { float near, far; };
float root_of(float square) {
    return sqrt(square);  // FINDING: undefined
}
void trace(out Hit hit) {
    hit.near = root_of(-x);
    hit.far = root_of(x);
}
void main() {
    Hit hits[2];
    trace(hits[1]);
    result = hits[1].near + hits[1].far;
}
