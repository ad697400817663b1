#version 460
// An abort on the left of || skips the right.
// EXIT: 3
// STDERR: abort: bad 2
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 4) in;
uint checked(uint n) { if (n == 2u) abortEXT("bad %u", n); return n; }
bool note(uint n) { debugPrintfEXT("note %u\n", n); return true; }
void main() {
    uint me = gl_GlobalInvocationID.x;
    if (checked(me) == 1u || note(me)) debugPrintfEXT("%u taken\n", me);
}
// CHECK: note 0
// CHECK: 0 taken
// CHECK: 1 taken
// CHECK: note 3
// CHECK: 3 taken
