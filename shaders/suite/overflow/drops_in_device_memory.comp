#version 460
// The trailer comes back from device memory too.
// RUN: --buffer-size 8 --max-buffer-size 44 --repeat-in-device-memory true
// EXIT: 3
// STDERR: dropped 7 messages
// STDERR: abort: end 0
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = me; k < 10u; k++) debugPrintfEXT("%u\n", k);
    abortEXT("end %u", me);
}
// CHECK: 0
// CHECK: 1
// CHECK: 2
