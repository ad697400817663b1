// What one handle writes to a slot, a read-only handle of another type sees. Each type has a name of its own.
// REQUIRES: slangc runtimeDescriptorArray
// RUN: --set floats=3,0 --set bits=3,0
// CASE: by number
// RUN: --set __slang_resource_heap#2[3]=0.5
// CHECK: 3f000000
// CASE: but not by the shared name
// RUN: --set __slang_resource_heap[3]=1
// EXIT: 2
// STDERR: `__slang_resource_heap#2` for buffers that start with a float
uniform DescriptorHandle<StructuredBuffer<uint>> bits;
uniform DescriptorHandle<RWStructuredBuffer<float>> floats;
[shader("compute")] [numthreads(1, 1, 1)]
void main() {
    printf("%x\n", bits[0]);
    floats[0] = 2.0;
}
