// REQUIRES: slangc
// RUN: --sanitize --size 2x2 --vertices 3
// EXIT: 1
// STDERR: ids.y`
struct Between {
    float4 place : SV_Position;
    nointerpolation uint2 ids : IDS;
};
[shader("vertex")]
Between corner(uint id : SV_VulkanVertexID) {
    Between made;
    made.place = float4(id == 1 ? 3.0 : -1.0, id == 2 ? 3.0 : -1.0, 0.0, 1.0);
    made.ids.x = 1;
    return made;
}
[shader("fragment")]
float4 paint(Between given) : SV_Target {
    return float4(given.ids.y == 1 ? 1.0 : 0.0);
}
