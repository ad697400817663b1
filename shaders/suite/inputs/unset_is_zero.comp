#version 460
// What is not set is zero, and a runtime array has 1024 elements.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Values { int values[]; };
layout(binding = 1) uniform Settings { float scale; };
layout(push_constant) uniform Push { uint flags; };
void main() {
    debugPrintfEXT("%d %g %u %d\n", values.length(), scale, flags, values[1023]);
}
// CHECK: 1024 0 0 0
