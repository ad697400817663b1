// Resources that another kernel uses, and that have no register, are not views of this kernel's.
// REQUIRES: hlsl
// RUN: --entry first --set a=1 --set b=2 --set near=3 --set far=4
// CHECK: 1 3
RWStructuredBuffer<float> a, b;
Texture2D<float> near, far;
[numthreads(1, 1, 1)] void first() { printf("%g %g\n", a[0], near[uint2(0, 0)]); }
[numthreads(1, 1, 1)] void second() { printf("%g %g\n", b[0], far[uint2(0, 0)]); }
