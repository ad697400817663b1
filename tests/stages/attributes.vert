#version 460
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) in vec4 position;
layout(location = 3) in mat3 basis;
layout(location = 8) in f16vec2 packed_uv[2];
layout(location = 0) out vec3 normal;
layout(location = 4) out f16vec2 uv[2];
void main() {
    normal = basis[1];
    uv[gl_VertexIndex & 1] = packed_uv[gl_InstanceIndex];
    gl_Position = position + vec4(uv[0], normal.x, 0.0);
    debugPrintfEXT("vertex %d", gl_VertexIndex);
}
