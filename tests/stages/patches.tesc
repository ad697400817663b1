#version 460
#extension GL_EXT_debug_printf : require
layout(vertices = 3) out;
layout(location = 0) in vec2 uv[];
layout(location = 0) out vec2 passed[];
layout(location = 2) patch out float weights[3];
void main() {
    passed[gl_InvocationID] = uv[gl_InvocationID];
    weights[gl_InvocationID] = 1.0;
    barrier();
    gl_TessLevelInner[0] = weights[1];
    debugPrintfEXT("[Rust panicked at a barrier");
}
