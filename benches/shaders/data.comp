#version 460
// Prints one value of what it is given. A reference has no limit on its range, as a descriptor has.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_8bit_storage : require

#if defined(TEXTURE)
layout(binding = 0) uniform sampler2D values;
#define FIRST texelFetch(values, ivec2(0), 0).x
#elif defined(RGBA8)
layout(binding = 0, rgba8) uniform readonly image2D values;
#define FIRST imageLoad(values, ivec2(0)).x
#else
layout(buffer_reference) buffer Values { TYPE all[]; };
layout(push_constant) uniform Push { Values values; };
#define FIRST float(WIDE(values.all[0]))
#endif

void main() { debugPrintfEXT("%f", FIRST); }
