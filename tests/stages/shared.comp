#version 460
#extension GL_EXT_debug_printf : require
#extension GL_EXT_spirv_intrinsics : require
// RoundingModeRTE for 32-bit floats.
spirv_execution_mode(capabilities = [4467], 4462, 32);
layout(local_size_x = 8, local_size_y = 4) in;
shared vec4 tile[32];
shared uint count;
void main() {
    tile[gl_LocalInvocationIndex] = vec4(atomicAdd(count, gl_WorkGroupID.x));
}
