#version 460
// The compiler knows these divisors to be zero, and lavapipe would give any number.
// RUN: --sanitize --set values=1,2,3,4
layout(constant_id = 0) const float SCALE = 0.0;
layout(binding = 0) buffer Data { vec4 values; float mean, scaled, wrapped, negated; vec2 pair; };
void main() {
    float sum = 0.0, weight = 0.0;
    for (int i = 0; i < 4; i++) sum += values[i];
    mean = sum / weight;  // FINDING: nan
    scaled = values.x / SCALE;  // FINDING: nan
    wrapped = mod(values.y, weight);  // FINDING: nan
    negated = sum / -weight;  // FINDING: nan
    precise vec2 exact = values.zw / vec2(2.0, weight);  // FINDING: nan
    pair = exact;
}
