#version 460
// RUN: --sanitize --set discriminant=-1
layout(binding = 0) buffer Data { float discriminant; uint hits, misses; };
void main() {
    float near = sqrt(discriminant);  // FINDING: undefined
    float far = log(discriminant);  // FINDING: undefined
    if (all(bvec2(near > 0.5, discriminant < 0.0))) hits++;
    if (any(greaterThan(vec2(far, discriminant), vec2(0.0)))) misses++;
}
