// A picture is sampled as on Shadertoy: it repeats, is filtered, and has mip levels. Its texels are 0 and 1.
// RUN: --size 1x1 --len iChannel0=2x1 --set iChannel0=0,0,0,0,1,1,1,1
// CASE: by default
// CHECK: 0.00 0.25 0.50
// CASE: with a sampler given
// RUN: --sampler nearest,clamp
// CHECK: 1.00 0.00 1.00
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    float repeated = textureLod(iChannel0, vec2(1.25, 0.5), 0.0).r, between = textureLod(iChannel0, vec2(0.375, 0.5), 0.0).r;
    fragColor = textureLod(iChannel0, vec2(0.75, 0.5), 1.0);
    debugPrintfEXT("%.2f %.2f %.2f\n", repeated, between, fragColor.r);
}
