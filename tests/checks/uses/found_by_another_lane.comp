#version 460
// REQUIRES: subgroupArithmetic
// RUN: --sanitize
// STDERR: `1 / 0` gives inf
// STDERR: in invocation (2,0,0); 1 time
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { float total; };
void main() {
    float share = 1.0 / abs(float(gl_LocalInvocationIndex) - 2.0);  // FINDING: nan
    float sum = subgroupAdd(share);
    if (gl_LocalInvocationIndex == 0u) total = sum;
}
