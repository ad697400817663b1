#version 460
// RUN: --sanitize --bind before=both --bind after=both --len both=3 --groups 2
// STDERR: `after[1]` is written here, and read as `before[1]` by another workgroup
layout(binding = 0) readonly buffer In { uint before[]; };
layout(binding = 1) writeonly buffer Out { uint after[]; };
void main() {
    after[gl_WorkGroupID.x] = before[gl_WorkGroupID.x + 1u];  // FINDING: race
}
