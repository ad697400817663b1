#version 460
// One step of heat along a rod, with a message or an assertion if a macro asks for it.
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Now { float now[]; };
layout(binding = 1) writeonly buffer Next { float next[]; };

void main() {
    uint cell = gl_GlobalInvocationID.x;
    float heat = 0.5 * now[cell] + 0.25 * (now[(cell + 1u) % 256u] + now[(cell + 255u) % 256u]);
    next[cell] = heat;
#ifdef PRINTS
    if (cell == 0u) debugPrintfEXT("%f\n", heat);
#endif
#ifdef ASSERTS
    if (heat < 0.0) abortEXT("cell %u has %f", cell, heat);
#endif
}
