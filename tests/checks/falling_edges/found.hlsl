// REQUIRES: hlsl
// RUN: --sanitize=portable --set v=2,1,0
RWStructuredBuffer<float> v;
[numthreads(1, 1, 1)]
void main() {
    v[2] = smoothstep(v[0], v[1], v[2]);  // FINDING: portable
}
