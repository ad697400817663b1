// The heap has the slots that its handles are set to, past its default length too.
// REQUIRES: slangc runtimeDescriptorArray
// RUN: --set a=20,0 --set b=25,0
// CHECK: 1 2
uniform DescriptorHandle<RWStructuredBuffer<uint>> a;
uniform DescriptorHandle<RWStructuredBuffer<uint>> b;
[shader("compute")] [numthreads(1, 1, 1)]
void main() {
    a[0] = 1;
    b[0] = 2;
    printf("%u %u\n", a[0], b[0]);
}
