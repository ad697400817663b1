// REQUIRES: slangc
// RUN: --sanitize --len results=2
RWStructuredBuffer<float> results;
[shader("compute")]
[numthreads(1, 1, 1)]
void main() {
    for (int i = 0; i < 2; i++) {
        float gain;
        if (i == 0) gain = 0.5;
        results[i] = gain * 2.0;  // FINDING: uninit
    }
}
