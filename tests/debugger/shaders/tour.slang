struct Body { float2 place; float mass; };
RWStructuredBuffer<float> values;
RWStructuredBuffer<Body> bodies;
groupshared float tile[4];

float scaled(float x, float by) {
    float result = x * by; // @scaled
    return result; // @return
}

[shader("compute")] [numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    uint me = id.x; // @first
    float sum = 0.0; // @second
    for (uint i = 0; i < 4; i++) { // @loop
        if (i == 2) { // @if
            continue; // @continue
        }
        sum += scaled(values[me + i], 2.0); // @sum
    }
    tile[me] = sum; // @tile
    GroupMemoryBarrierWithGroupSync(); // @barrier
    Body body = { float2(sum, tile[3 - me]), 5.0 }; // @body
    printf("sum %g\n", sum); // @print
    bodies[me] = body; // @store
    values[8 + me] = body.place.y; // @last
}
