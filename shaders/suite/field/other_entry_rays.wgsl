// An entry point is not asked for the types and operations that only another one uses.
// RUN: --entry plain
// CHECK: plain 1
enable wgpu_debug_printf;
enable wgpu_ray_query;
@group(0) @binding(0) var scene: acceleration_structure;
@group(0) @binding(1) var<storage, read_write> total: atomic<u64>;
@compute @workgroup_size(1)
fn rays() {
    var query: ray_query;
    rayQueryInitialize(&query, scene, RayDesc(0u, 0xffu, 0.0, 1.0, vec3f(0.0), vec3f(0.0, 0.0, 1.0)));
    atomicAdd(&total, u64(rayQueryProceed(&query)));
}
@compute @workgroup_size(1)
fn plain() { debugPrintf("plain %u", 1u); }
