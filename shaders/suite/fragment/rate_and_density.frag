#version 460
// Vulkan forbids the features of the one beside those of the other.
// EXIT: 6
// STDERR: both a shading rate and a fragment density
#extension GL_EXT_fragment_shading_rate : require
#extension GL_EXT_fragment_invocation_density : require
layout(location = 0) out float size;
void main() { size = float(gl_ShadingRateEXT + gl_FragSizeEXT.x); }
