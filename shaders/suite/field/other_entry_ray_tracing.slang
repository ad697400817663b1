// A compute entry point runs beside a ray tracing one and a geometry one.
// REQUIRES: slangc
// RUN: --entry count
// CHECK: counted 3
RaytracingAccelerationStructure scene;
struct Hit { float distance; };
struct Corner { float4 position : SV_Position; };
[shader("raygeneration")]
void trace() {
    Hit hit = { 0.0 };
    RayDesc ray = { float3(0), 0.0, float3(0, 0, 1), 9.0 };
    TraceRay(scene, 0, 0xff, 0, 0, 0, ray, hit);
}
[shader("geometry")] [maxvertexcount(1)]
void copy(point Corner corners[1], inout PointStream<Corner> stream) { stream.Append(corners[0]); }
[shader("compute")] [numthreads(1, 1, 1)]
void count() { printf("counted %u\n", 3u); }
