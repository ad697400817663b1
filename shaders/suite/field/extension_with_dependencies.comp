#version 460
// An extension is enabled with its feature, and with the extensions that it rests on.
// REQUIRES: rayTracingPositionFetch rayQuery
// CHECK: no scene
#extension GL_EXT_debug_printf : require
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_tracing_position_fetch : require
layout(push_constant) uniform Scene { uvec2 address; };
void main() {
    if (address == uvec2(0)) {
        debugPrintfEXT("no scene\n");
        return;
    }
    rayQueryEXT query;
    rayQueryInitializeEXT(query, accelerationStructureEXT(address), 0u, 0xffu, vec3(0), 0.0, vec3(0, 0, 1), 9.0);
    rayQueryProceedEXT(query);
    vec3 corners[3];
    rayQueryGetIntersectionTriangleVertexPositionsEXT(query, true, corners);
    debugPrintfEXT("%v3f\n", corners[0]);
}
