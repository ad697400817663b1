// REQUIRES: slangc
// RUN: --sanitize --size 4x2
[shader("fragment")]
float4 main(float4 at : SV_Position) : SV_Target {
    float edge = fwidth(at.y);
    if (at.x > 1.0) edge += fwidth(at.x * at.y);  // FINDING: undefined
    return edge;
}
