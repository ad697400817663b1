#version 460
// Forty arguments keep their order.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u %u\n",
        me + 0u, me + 1u, me + 2u, me + 3u, me + 4u, me + 5u, me + 6u, me + 7u, me + 8u, me + 9u,
        me + 10u, me + 11u, me + 12u, me + 13u, me + 14u, me + 15u, me + 16u, me + 17u, me + 18u, me + 19u,
        me + 20u, me + 21u, me + 22u, me + 23u, me + 24u, me + 25u, me + 26u, me + 27u, me + 28u, me + 29u,
        me + 30u, me + 31u, me + 32u, me + 33u, me + 34u, me + 35u, me + 36u, me + 37u, me + 38u, me + 39u);
}
// CHECK: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39
// CHECK: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40
// CHECK: 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41
