#version 460
// RUN: --sanitize --size 4x4
// STDERR: for another pixel
layout(binding = 0) buffer Data { float columns[]; };
void main() {
    columns[int(gl_FragCoord.x)] = gl_FragCoord.y;  // FINDING: race
}
