#version 460
// Lane 0 takes from lane 1 what that has taken from a lane that is not there.
// REQUIRES: subgroupShuffle
// RUN: --sanitize
// STDERR: in invocation (1,0,0)
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uint result; };
void main() {
    uint me = gl_LocalInvocationIndex;
    uint far = subgroupShuffle(me, me * 3u);  // FINDING: undefined
    uint near = subgroupShuffle(far, 1u);
    if (me == 0u) result = near;
}
