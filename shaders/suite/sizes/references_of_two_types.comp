#version 460
// Two views have a reference at one offset. Its buffer has room for the type that reaches further.
// CASE: inside the default length
// RUN: --set far=1000 --sanitize
// CHECK: 1 2
// CASE: past it
// RUN: --set far=1999 --dump big.values
// EXIT: 2
// STDERR: --len big.values=2000
// CASE: each is dumped in its own type
// RUN: --set far=1 --set small.one=3 --len big.values=2 --dump small --dump big
// CHECK: 1 2
// CHECK: small = {"one":1}
// CHECK: big = {"values":[1,2]}
// CASE: a value for the narrow type leaves the other its default length
// RUN: --set far=5 --set small.one=3 --dump big.values[5]
// CHECK: 1 2
// CHECK: big.values[5] = 2
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_debug_printf : require
layout(push_constant) uniform Arguments { uint far; };
layout(buffer_reference) buffer Small { uint one; };
layout(buffer_reference) buffer Big { uint values[]; };
layout(binding = 0) buffer First { Small small; };
layout(binding = 0) buffer Second { Big big; };
void main() {
    small.one = 1u;
    big.values[far] = 2u;
    debugPrintfEXT("%u %u", small.one, big.values[far]);
}
