// REQUIRES: slangc
// RUN: --sanitize --size 2x2 --vertices 3
// EXIT: 0
struct Between {
    float4 place : SV_Position;
    float3 normal : NORMAL;
};
[shader("vertex")]
Between corner(uint id : SV_VulkanVertexID) {
    Between made;
    made.place = float4(id == 1 ? 3.0 : -1.0, id == 2 ? 3.0 : -1.0, 0.0, 1.0);
    made.normal.xy = float2(1.0);
    return made;
}
[shader("fragment")]
float4 paint(Between given) : SV_Target {
    return float4((given.normal * 2.0).y);
}
