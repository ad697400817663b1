#version 460
// Turns a mesh about the y axis and then tilts it, for a viewer who looks along z. See lit.frag.
layout(push_constant) uniform View { float turn; float tilt; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 facing;

vec3 to_view(vec3 v) {
    vec3 turned = vec3(cos(turn) * v.x + sin(turn) * v.z, v.y, cos(turn) * v.z - sin(turn) * v.x);
    return vec3(turned.x, cos(tilt) * turned.y - sin(tilt) * turned.z, sin(tilt) * turned.y + cos(tilt) * turned.z);
}

void main() {
    vec3 seen = to_view(position);
    gl_Position = vec4(0.9 * seen.xy, 0.5 + 0.45 * seen.z, 1.0);
    facing = to_view(normal);
}
