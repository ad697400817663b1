// Stages in one module, which share a function that prints and aborts.
struct Vertex { float4 position : SV_Position; };
struct Light { float3 colour; };
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
RWStructuredBuffer<uint> counts;
RaytracingAccelerationStructure scene;

[noinline] uint note(uint n) {
    printf("note %u\n", n);
    if (n > 99) abort("too far: %u", n);
    counts[n] = n;
    return n;
}

[shader("vertex")] Vertex place(uint id : SV_VulkanVertexID) { return { float4(note(id)) }; }
[shader("fragment")] float4 paint(Vertex given) : SV_Target { return note(uint(given.position.x)); }
[shader("compute")] [numthreads(1, 1, 1)] void count(uint3 id : SV_DispatchThreadID) { note(id.x); }

[shader("geometry")] [maxvertexcount(1)]
void pass(point Vertex given[1], inout PointStream<Vertex> stream) { note(1); stream.Append(given[0]); }

[shader("domain")] [domain("tri")]
Vertex evaluate(Factors factors, float3 at : SV_DomainLocation) { return { float4(at, note(2)) }; }

[shader("mesh")] [numthreads(1, 1, 1)] [outputtopology("triangle")]
void build(out vertices Vertex points[3], out indices uint3 triangles[1]) {
    SetMeshOutputCounts(3, 1);
    points[note(0)].position = 0;
    triangles[0] = uint3(0, 1, 2);
}

[shader("raygeneration")] void shoot() {
    Light light = { float3(note(DispatchRaysIndex().x)) };
    RayDesc ray = { float3(0), 0, float3(0, 0, 1), 9 };
    TraceRay(scene, 0, 0xff, 0, 0, 0, ray, light);
}

[shader("miss")] void sky(inout Light light) { light.colour = note(3); }
