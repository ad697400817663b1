// A Slang pointer is indexed like an array.
// RUN: --set values=1,2 --dump values
// REQUIRES: slangc
[shader("compute")] [numthreads(2, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uniform int* values) {
    values[id.x] += 10;
}
// CHECK: values = [11,12]
