#version 460
#extension GL_EXT_abort : require
layout(binding = 0) buffer Data { uint count; };
uint checked(uint slot) {
    if (slot > 3u)
        abortEXT("slot %u", slot);
    return slot;
}
void main() {
    count = checked(count) + 1u;
}
