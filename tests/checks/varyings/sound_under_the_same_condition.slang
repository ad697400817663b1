// REQUIRES: slangc
// RUN: --sanitize --size 2x2 --vertices 3
// EXIT: 0
struct Between {
    float4 place : SV_Position;
    float shade : SHADE;
};
[shader("vertex")]
Between corner(uint id : SV_VulkanVertexID) {
    Between made;
    made.place = float4(id == 1 ? 3.0 : -1.0, id == 2 ? 3.0 : -1.0, 0.0, 1.0);
    if (id > 9) made.shade = 0.5;
    return made;
}
[shader("fragment")]
float4 paint(Between given) : SV_Target {
    return float4(given.place.x > 9.0 ? given.shade : 1.0);
}
