#version 460
#extension GL_EXT_debug_printf : require
#extension GL_EXT_ray_tracing : require
layout(location = 0) rayPayloadInEXT vec3 light;
void main() { light = vec3(gl_HitTEXT); }
