// Halves and bytes in storage buffers get their features, and a parameter goes by its own name.
// REQUIRES: slangc shaderFloat16 shaderInt8 storageBuffer16BitAccess storageBuffer8BitAccess
// RUN: --set bytes=3,0,0,0 --expect halves=1.5
RWStructuredBuffer<uint8_t> bytes;
[shader("compute")] [numthreads(1, 1, 1)]
void main(uniform RWStructuredBuffer<half> halves) { halves[0] = half(bytes[0]) / 2; }
