#version 460
#extension GL_EXT_abort : require
layout(binding = 0) coherent buffer Data { uint ready; };
void main() {
    if (gl_WorkGroupID.x == 1u)
        abortEXT("never ready");
    while (ready == 0u) {}
}
