// A format takes C's escapes, in a helper and inside a branch too.
// CHECK: "A" and a\n
// CHECK: next 2
enable wgpu_debug_printf;
fn say(n: i32) {
    if n > 0 { debugPrintf("\"\x41\" and a\\n\nnext %d\n", n); }
}
@compute @workgroup_size(1) fn main() { say(2); }
