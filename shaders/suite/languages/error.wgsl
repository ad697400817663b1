// A WGSL error points at its line.
// EXIT: 2
// STDERR: error.wgsl:7
// LINES: 0
@compute @workgroup_size(1)
fn main() {
    let x = missing;
}
