#version 460
// A buffer reference is given data, or points at zeros.
// RUN: --set from=1,2.5 --dump to.values[0..3]
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 2) in;
layout(buffer_reference) buffer Floats { float values[]; };
layout(push_constant) uniform Push { Floats from; Floats to; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    to.values[me] += 2.0 * from.values[me];
}
// CHECK: to.values[0..3] = [2.0,5.0,0.0]
