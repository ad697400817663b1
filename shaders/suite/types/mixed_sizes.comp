#version 460
// Arguments of every size in one record do not shift each other.
// REQUIRES: shaderInt8 shaderInt16 shaderInt64 shaderFloat16 shaderFloat64
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 5) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    int n = int(me);
    debugPrintfEXT("%d %d %d %f %u %f %d %s %f\n", int8_t(-n), int64_t(n) << 40, int16_t(-300 * n), double(n) / 4.0, uint8_t(250 + n), float16_t(n), n, "s", float(n));
}
// CHECK: 0 0 0 0.000000 250 0.000000 0 s 0.000000
// CHECK: -1 1099511627776 -300 0.250000 251 1.000000 1 s 1.000000
// CHECK: -2 2199023255552 -600 0.500000 252 2.000000 2 s 2.000000
// CHECK: -3 3298534883328 -900 0.750000 253 3.000000 3 s 3.000000
// CHECK: -4 4398046511104 -1200 1.000000 254 4.000000 4 s 4.000000
