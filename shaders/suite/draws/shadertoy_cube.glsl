// A channel may be a cube. Each face has its number, and -y is the fourth.
// RUN: --size 1x1 --len iChannel0=cube:1 --set iChannel0=0,0,0,0,1,1,1,1,2,2,2,2,3,3,3,3,4,4,4,4,5,5,5,5
// CHECK: 3.0
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = texture(iChannel0, vec3(0.0, -1.0, 0.0));
    debugPrintfEXT("%.1f\n", fragColor.r);
}
