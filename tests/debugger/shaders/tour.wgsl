enable wgpu_debug_printf;
struct Body { place: vec2f, mass: f32 }
@group(0) @binding(0) var<storage, read_write> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> bodies: array<Body>;
var<workgroup> tile: array<f32, 4>;

fn scaled(x: f32, by: f32) -> f32 {
    let result = x * by; // @scaled
    return result; // @return
}

@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let me = id.x; // @first
    var sum = 0.0; // @second
    for (var i = 0u; i < 4u; i++) { // @loop
        if i == 2u { // @if
            continue; // @continue
        }
        sum += scaled(values[me + i], 2.0); // @sum
    }
    tile[me] = sum; // @tile
    workgroupBarrier(); // @barrier
    let body = Body(vec2f(sum, tile[3u - me]), 5.0); // @body
    debugPrintf("sum %g\n", sum); // @print
    bodies[me] = body; // @store
    values[8u + me] = body.place.y; // @last
}
