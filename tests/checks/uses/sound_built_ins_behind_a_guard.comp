#version 460
// RUN: --sanitize --set sum=0 --set count=0
layout(binding = 0) buffer Data { float sum, count, bright, gate, clamped, tested; };
void main() {
    float mean = sum / count;
    bright = mix(0.0, pow(mean, 1.0 / 2.2), count > 0.0);
    gate = 1.0 / (1.0 + exp(1.0 / count));
    clamped = clamp(pow(mean, 2.2), 0.0, 1.0);
    float level = log2(mean);
    tested = isnan(level) || isnan(mean) ? 0.0 : level;
}
