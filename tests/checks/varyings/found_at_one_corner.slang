// REQUIRES: slangc
// RUN: --sanitize --size 2x2 --vertices 3
// EXIT: 1
// STDERR: error[uninit]: the shader ends without writing
// STDERR: in invocation (2,0,0) of a vertex shader
// STDERR: it reaches an output at found_at_one_corner.slang:
struct Between {
    float4 place : SV_Position;
    float shade : SHADE;
};
[shader("vertex")]
Between corner(uint id : SV_VulkanVertexID) {
    Between made;
    made.place = float4(id == 1 ? 3.0 : -1.0, id == 2 ? 3.0 : -1.0, 0.0, 1.0);
    if (id < 2) made.shade = 0.5;
    return made;
}
[shader("fragment")]
float4 paint(Between given) : SV_Target {
    return float4(max(given.shade, 0.25));
}
