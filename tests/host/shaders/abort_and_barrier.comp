#version 460
#extension GL_EXT_abort : require
layout(local_size_x = 2) in;
void main() {
    if (gl_LocalInvocationIndex == 1u)
        abortEXT("second");
    barrier();
}
