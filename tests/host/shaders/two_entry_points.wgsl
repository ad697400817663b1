@group(2) @binding(5) var<storage, read_write> kept: u32;
@group(0) @binding(0) var<storage, read_write> dropped: u32;

@compute @workgroup_size(1)
fn first() { dropped = 1u; }

@compute @workgroup_size(1)
fn second() { kept = 2u; }
