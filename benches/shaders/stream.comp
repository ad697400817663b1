#version 460
// What the benchmark of `exec` dispatches again and again. `value` is the dispatch's number.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 50) in;
layout(push_constant) uniform Pushed { uint value; };
layout(binding = 0) buffer Results { float results[50]; };

void main() {
    uint id = value * gl_NumWorkGroups.x * 50u + gl_GlobalInvocationID.x;
    float scaled = float(id) * 0.37;
    if (gl_WorkGroupID.x == 0u) results[gl_LocalInvocationIndex] = scaled;
#ifdef NEVER_TAKEN
    if (value == 0xffffffffu)
#endif
    debugPrintfEXT("id %u value %f mask %08x\n", id, scaled, id * 2654435761u);
}
