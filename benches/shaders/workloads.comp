#version 460
// Every benchmark's shader; a macro chooses which.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Results { float results[64]; };

void main() {
    uint id = gl_GlobalInvocationID.x + gl_GlobalInvocationID.y * gl_NumWorkGroups.x * 64u;
    float value = float(id) * 0.37;
    uint mask = id * 2654435761u;
#if defined(MIXED)
    debugPrintfEXT("id %u value %f mask %08x\n", id, value, mask);
#elif defined(INTEGERS)
    debugPrintfEXT("id %u signed %d mask %u\n", id, int(mask), mask >> 7);
#elif defined(VECTORS)
    debugPrintfEXT("%v3e | %v2g\n", vec3(value, 1.0 / (value + 1.0), -value * value), vec2(value, value * 1e-4));
#elif defined(LOOP)
    for (uint step = 0u; step < 15625u; step++) debugPrintfEXT("id %u step %u value %f\n", id, step, value + float(step));
#else
    for (uint step = 0u; step < 4000u; step++) value = fract(value * 1.0001 + 0.37) + sqrt(value + 1.0) * 0.5;
    results[gl_LocalInvocationIndex] = value;
#if defined(NEVER_TAKEN)
    if (value < 0.0) debugPrintfEXT("id %u value %f mask %08x\n", id, value, mask);
#elif defined(FILTERED)
    debugPrintfEXT("id %u value %f mask %08x\n", id, value, mask);
#endif
#endif
}
