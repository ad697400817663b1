#version 460
// Messages on both sides of a barrier stay with their invocation.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 20) in;
shared uint tile[20];
void main() {
    uint me = gl_GlobalInvocationID.x;
    tile[me] = me * me;
    debugPrintfEXT("%u wrote\n", me);
    barrier();
    debugPrintfEXT("%u read %u\n", me, tile[19u - me]);
}
// CHECK: 0 wrote
// CHECK: 0 read 361
// CHECK: 1 wrote
// CHECK: 1 read 324
// CHECK: 2 wrote
// CHECK: 2 read 289
// CHECK: 3 wrote
// CHECK: 3 read 256
// CHECK: 4 wrote
// CHECK: 4 read 225
// CHECK: 5 wrote
// CHECK: 5 read 196
// CHECK: 6 wrote
// CHECK: 6 read 169
// CHECK: 7 wrote
// CHECK: 7 read 144
// CHECK: 8 wrote
// CHECK: 8 read 121
// CHECK: 9 wrote
// CHECK: 9 read 100
// CHECK: 10 wrote
// CHECK: 10 read 81
// CHECK: 11 wrote
// CHECK: 11 read 64
// CHECK: 12 wrote
// CHECK: 12 read 49
// CHECK: 13 wrote
// CHECK: 13 read 36
// CHECK: 14 wrote
// CHECK: 14 read 25
// CHECK: 15 wrote
// CHECK: 15 read 16
// CHECK: 16 wrote
// CHECK: 16 read 9
// CHECK: 17 wrote
// CHECK: 17 read 4
// CHECK: 18 wrote
// CHECK: 18 read 1
// CHECK: 19 wrote
// CHECK: 19 read 0
