#version 460
#extension GL_EXT_debug_printf : require
layout(location = 1) in Varyings { vec2 uv; flat dvec4 wide; } given;
layout(location = 0, index = 0) out vec4 colour;
layout(location = 0, index = 1) out vec4 factor;
layout(binding = 0, input_attachment_index = 0) uniform subpassInput previous;
layout(binding = 1) uniform sampler2D picture;
layout(binding = 33) uniform sampler2D table;
layout(binding = 2) uniform texture2D separate;
layout(binding = 3) uniform sampler filtering;
layout(binding = 4, r32f) uniform readonly imageBuffer texels;
layout(binding = 5, rgba8) uniform readonly image2DMS samples;
layout(binding = 6) uniform sampler2D unused;
vec4 fetch(sampler2D from) { return texelFetch(from, ivec2(gl_FragCoord.xy), 0); }
void main() {
    colour = subpassLoad(previous) + texture(picture, given.uv) + fetch(table) + vec4(given.wide);
    factor = texture(sampler2D(separate, filtering), vec2(0.5)) + imageLoad(texels, 0) + imageLoad(samples, ivec2(0), 0);
}
