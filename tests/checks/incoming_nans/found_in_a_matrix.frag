#version 460
// RUN: --sanitize --size 1x1 --set grade=1,0,0,nan --set unused=nan
// STDERR: `grade` comes in with a nan
layout(binding = 0) uniform Settings { mat2 grade; float unused; };
layout(location = 0) out vec4 colour;
void main() {
    vec2 graded = grade * vec2(1.0);  // FINDING: nan
    colour = vec4(graded, isnan(unused) ? 0.0 : unused, 1.0);
}
