#version 460
// Every benchmark's shader; macros choose which.
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Results { float results[64]; };
shared float tile[64];

void check(float value) { if (value < 0.0) abortEXT("negative: %f", value); }
#ifdef CHECK_INSIDE
#define INSIDE(value) check(value)
#else
#define INSIDE(value)
#endif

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
#elif defined(COUNTED) || defined(SEARCH) || defined(BARRIERS) || defined(REDUCTION)
    uint me = gl_LocalInvocationIndex;
#ifdef CHECK_BEFORE
    check(value);
#endif
    tile[me] = value = fract(value);
    barrier();
#if defined(COUNTED)
    for (uint step = 0u; step < 4000u; step++) {
        value = fract(value * 0.75 + tile[(me + step) & 63u]);
        INSIDE(value);
    }
#elif defined(SEARCH)
    // Its end depends on shared memory, so it may be waiting.
    for (uint step = 0u; step < 4000u && value < 2.0; step++) value = fract(value * 0.75 + tile[(me + step) & 63u]);
#elif defined(BARRIERS)
    for (uint step = 0u; step < 1000u; step++) {
        value = fract(value * 0.75 + tile[(me + step) & 63u]);
        INSIDE(value);
        barrier();
        tile[me] = value;
        barrier();
#ifdef CHECK_LAST
        check(value);
#endif
    }
#else
    for (uint step = 0u; step < 200u; step++) {
        for (uint half_width = 32u; half_width > 0u; half_width >>= 1) {
            if (me < half_width) {
                tile[me] += tile[me + half_width];
                INSIDE(tile[me]);
            }
            barrier();
        }
        value = fract(value + tile[0]);
        barrier();
        tile[me] = value;
        barrier();
    }
#endif
    results[me] = value;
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
