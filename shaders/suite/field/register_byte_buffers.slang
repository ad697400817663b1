// Byte buffers at t1 and u1 are two buffers, however many types each is read as.
// REQUIRES: slangc
// RUN: --set source=3,4 --set target=30,40 --expect target=33,44 --expect source=3,4
ByteAddressBuffer source : register(t1);
RWByteAddressBuffer target : register(u1);
[shader("compute")] [numthreads(1, 1, 1)]
void main() { target.Store2(0, target.Load2(0) + source.Load2(0)); }
