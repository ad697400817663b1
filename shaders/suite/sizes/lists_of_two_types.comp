#version 460
// Two views see one list in types that each refer to themselves. It ends after its first node, as with one view.
// CHECK: 0 0
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_debug_printf : require
layout(buffer_reference) buffer Counts;
layout(buffer_reference) buffer Weights;
layout(buffer_reference) buffer Counts { Counts next; uint count; };
layout(buffer_reference) buffer Weights { Weights next; float weight; };
layout(binding = 0) buffer First { Counts counts; };
layout(binding = 0) buffer Second { Weights weights; };
void main() {
    weights.weight = 1.0;
    uvec2 next = uvec2(counts.next);
    debugPrintfEXT("%u %u", next.x, next.y);
}
