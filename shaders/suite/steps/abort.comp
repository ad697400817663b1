#version 460
// An abort ends the run at its pass: no later pass runs, and that step's swap is left out.
// RUN: --set now=1 --swap now,next --steps 50 --then abort.comp -D AFTER --dump now --dump next
// STDERR: abort: 8 is too much
// STDERR: in invocation (0,0,0), step 2, pass 0
// EXIT: 3
// CASE: plain
// CHECK: after 2
// CHECK: after 4
// CHECK: now = 4
// CHECK: next = 8
// CASE: no filter hides it
// RUN: --at-step 0
// CHECK: after 2
// CHECK: now = 4
// CHECK: next = 8
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(binding = 0) buffer Now { uint now; };
layout(binding = 1) buffer Next { uint next; };
void main() {
#ifdef AFTER
    debugPrintfEXT("after %u\n", next);
#else
    next = 2u * now;
    if (next == 8u) abortEXT("%u is too much", next);
#endif
}
