#version 460
// A repeat may keep its log on the device and copy it back.
// RUN: --buffer-size 8 --repeat-in-device-memory true
#extension GL_EXT_debug_printf : require
layout(local_size_x = 6) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = 0u; k < 3u; k++) debugPrintfEXT("%u.%u\n", me, k);
}
// CHECK: 0.0
// CHECK: 0.1
// CHECK: 0.2
// CHECK: 1.0
// CHECK: 1.1
// CHECK: 1.2
// CHECK: 2.0
// CHECK: 2.1
// CHECK: 2.2
// CHECK: 3.0
// CHECK: 3.1
// CHECK: 3.2
// CHECK: 4.0
// CHECK: 4.1
// CHECK: 4.2
// CHECK: 5.0
// CHECK: 5.1
// CHECK: 5.2
