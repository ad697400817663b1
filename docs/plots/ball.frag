#version 460
// A ray-marched ball. Its highlight is NaN on the far side from the light, since `pow` needs a base of 0 or more.
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

const vec3 LIGHT = normalize(vec3(-1.0, -1.0, -1.0));

void main() {
    vec3 ray = normalize(vec3(uv - 0.5, 1.0)), at = vec3(0.0, 0.0, -3.0);
    int steps = 0;
    for (; steps < 40 && abs(length(at) - 1.0) > 0.001 && at.z < 3.0; steps++)
        at += ray * (length(at) - 1.0);
    colour = vec4(0.1, 0.1, 0.2, 1.0);
    if (length(at) < 1.01) {
        vec3 normal = normalize(at);
        float shine = pow(dot(reflect(ray, normal), LIGHT), 2.5);
        colour.rgb = vec3(0.8, 0.3, 0.2) * max(dot(normal, LIGHT), 0.2) + 0.5 * shine;
    }
}
