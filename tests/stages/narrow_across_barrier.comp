#version 460
// Values of types that are declared for storage alone, live across a halt and borrowed for a meeting.
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shared_memory_block : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Halves { uint16_t from[8], to[8]; };
shared Tile { uint16_t tile[8]; };
uint checked(uint n) { if (n == 9u) debugPrintfEXT("[Rust panicked at a half"); return n; }
uint waited(uint n) { barrier(); return n; }
void main() {
    uint me = checked(gl_LocalInvocationIndex);
    tile[me] = from[me];
    to[waited(checked(me))] = tile[0];
}
