// Buffers are kept in a local struct.
// REQUIRES: hlsl
// RUN: --set source=5 --expect target=10
StructuredBuffer<uint> source;
RWStructuredBuffer<uint> target;
struct Pair { StructuredBuffer<uint> from; RWStructuredBuffer<uint> to; };
[numthreads(1, 1, 1)]
void main() {
    Pair pair;
    pair.from = source;
    pair.to = target;
    pair.to[0] = 2 * pair.from[0];
}
