// A file with only a `mainImage` runs as it is. Time passes with the steps, unless it is set.
// RUN: --size 4x2 --at 3,1 --len iChannel1=2x1 --set iChannel1=0,0,0,0,1,2,3,4
// CASE: by default
// RUN: --steps 31 --at-step 30 --prefix
// CHECK: shadertoy.glsl:12 step 30 (3,1,0): 3.5, 1.5 of 4, 2, frame 30 at 0.50: 1, 2, 3, 4 of 2, 1
// CASE: set
// RUN: --set iTime=7 --set iResolution=8,8,1
// CHECK: 3.5, 1.5 of 8, 8, frame 0 at 7.00: 1, 2, 3, 4 of 2, 1
// The prelude shifts no line.
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = texture(iChannel1, vec2(0.75));
    debugPrintfEXT("%v2g of %v2g, frame %d at %.2f: %v4g of %v2g\n", fragCoord, iResolution.xy, iFrame, iTime, fragColor, iChannelResolution[1].xy);
}
