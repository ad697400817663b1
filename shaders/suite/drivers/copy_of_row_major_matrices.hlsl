// A struct with matrices is copied whole, from a buffer to a variable and back.
// REQUIRES: hlsl
// RUN: --set source=1,2,3,4,5,6,7,8,9 --len target=1 --expect target=1,2,3,4,5,6,70,8,9
struct Holder { float2x2 matrices[2]; float last; };
StructuredBuffer<Holder> source;
RWStructuredBuffer<Holder> target;

[numthreads(1, 1, 1)]
void main() {
    Holder own = source[0];
    own.matrices[1][1][0] *= 10.0;
    target[0] = own;
}
