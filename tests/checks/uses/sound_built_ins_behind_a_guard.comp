#version 460
// RUN: --sanitize --set sum=0 --set count=0
layout(binding = 0) buffer Data { float sum, count, bright, gate; };
void main() {
    float mean = sum / count;
    bright = mix(0.0, pow(mean, 1.0 / 2.2), count > 0.0);
    gate = 1.0 / (1.0 + exp(1.0 / count));
}
