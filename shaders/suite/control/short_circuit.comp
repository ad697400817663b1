#version 460
// The right side of && and || prints only when it runs.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 5) in;
bool note(uint n) { debugPrintfEXT("note %u\n", n); return n % 2u == 0u; }
void main() {
    uint me = gl_GlobalInvocationID.x;
    bool both = me > 1u && note(me);
    bool either = me > 2u || note(me + 100u);
    debugPrintfEXT("%d %d\n", both, either);
}
// CHECK: note 100
// CHECK: 0 1
// CHECK: note 101
// CHECK: 0 0
// CHECK: note 2
// CHECK: note 102
// CHECK: 1 1
// CHECK: note 3
// CHECK: 0 1
// CHECK: note 4
// CHECK: 1 1
