#version 460
// RUN: --sanitize --set discriminant=-1
layout(binding = 0) buffer Data { float discriminant; uint hits, misses; };
void main() {
    float depth = sqrt(discriminant);
    if (all(bvec2(depth > 0.5, discriminant >= 0.0))) hits++;
    if (any(lessThan(vec2(depth, discriminant), vec2(0.0)))) misses++;
}
