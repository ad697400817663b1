// The semantics tell which function is which stage.
// REQUIRES: hlsl
// RUN: --size 2x1 --set corner=-1,-1,3,-1,-1,3 --set gain=4 --expect location0=-2,2 --tolerance 1e-5
// RUN: --size 2x1 --set corner=-1,-1,3,-1,-1,3 --set gain=4 --expect location0=-2,2 --tolerance 1e-5 --entry shade,place
cbuffer Frame { float gain; };
struct Vertex { float2 corner : POSITION; };
struct Corner { float4 clip : SV_Position; float across : ACROSS; };
Corner place(Vertex input) {
    Corner output = { float4(input.corner, 0, 1), input.corner.x };
    return output;
}
float shade(Corner corner) : SV_Target { return gain * corner.across; }
