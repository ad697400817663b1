#version 460
#extension GL_EXT_abort : require
layout(binding = 0) buffer Data { uint count; };
void check() {
    if (count > 3u)
        abortEXT("too many");
}
void main() {
    for (; count < 9u; check(), count++) {}
}
