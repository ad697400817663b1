#version 460
// The line that makes the NaN is named, and not those that pass it on.
// RUN: --sanitize
// STDERR: `0 / 0` gives nan
// STDERR: in invocation (2,0,0); 1 time
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { float values[]; };
float mean(float sum, float count) {
    return sum / count;  // FINDING: nan
}
void main() {
    float count = abs(float(gl_LocalInvocationIndex) - 2.0);
    float scaled = 2.0 * mean(values[gl_LocalInvocationIndex], count);
    values[gl_LocalInvocationIndex] = sqrt(scaled) + 1.0;
}
