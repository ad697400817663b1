#version 460
// RUN: --sanitize --set values=3,2,5 --expect nearest=3
layout(binding = 0) buffer Data { float values[3]; float nearest; };
void main() {
    float best = 1.0 / 0.0;
    for (int i = 0; i < 3; i++) best = min(best + 0.0, values[i] + 1.0);
    nearest = best;
}
