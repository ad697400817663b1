#version 460
// One view of a buffer holds a reference and the other a runtime array. Either may come first in the module.
// RUN: --set far=1999
// CASE: the array is first, and too short
// RUN: --dump words
// EXIT: 2
// STDERR: --len words=2000
// CASE: the reference is first, and the array too short
// RUN: -DREFERENCE_FIRST --dump words
// EXIT: 2
// STDERR: --len words=2000
// CASE: the array is first
// RUN: --len words=2000 --expect words[1999]=1 --expect source.values[7]=2
// CASE: the reference is first
// RUN: -DREFERENCE_FIRST --len words=2000 --expect words[1999]=1 --expect source.values[7]=2
// CASE: the array behind the reference is too short
// RUN: --len words=2000 --set target=2999 --dump source.values
// EXIT: 2
// STDERR: --len source.values=3000
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Values { uint values[]; };
layout(push_constant) uniform Arguments { uint far; };
layout(constant_id = 0) const uint target = 7;
layout(binding = 0) buffer Head { Values source; };
layout(binding = 0) buffer Words { uint words[]; };
void main() {
#ifdef REFERENCE_FIRST
    source.values[target] = 2u;
#endif
    words[far] = 1u;
    source.values[target] = 2u;
}
