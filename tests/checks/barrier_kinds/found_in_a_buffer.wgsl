// RUN: --sanitize
// STDERR: buffers need `storageBarrier()`
@group(0) @binding(0) var<storage, read_write> words: array<u32, 8>;
@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) me: u32) {
    words[me] = me;  // FINDING: race
    workgroupBarrier();
    workgroupBarrier();
    words[me + 4u] = words[3u - me];  // FINDING: race
}
