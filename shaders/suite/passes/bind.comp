#version 460
// One shader there and back again. A bound name outranks the shader's own.
// CASE: names of the run's
// RUN: --bind from=a --bind to=b --then bind.comp --bind from=b --bind to=a --set a=1 --len b=1 --steps 2 --dump a --dump b
// CHECK: a = [81]
// CHECK: b = [27]
// CASE: crossed
// RUN: --then bind.comp --bind from=to --bind to=from --set from=1 --dump from
// CHECK: from = [9]
// CASE: a name that both blocks have
// RUN: -D SAME --bind cells=a
// STDERR: no buffer, image or attribute is named `cells`
// EXIT: 2
// CASE: in place
// RUN: --bind to=from --set from=2 --dump from
// CHECK: from = [6]
// CASE: a name that stands for two
// RUN: --bind to=a --then bind.comp --bind to=b --dump to
// STDERR: `to` is ambiguous: it stands for `a` in pass 0 and for `b` in pass 1
// EXIT: 2
#ifdef SAME
layout(binding = 0) buffer From { uint cells[]; } one;
layout(binding = 1) buffer To { uint cells[]; } other;
void main() { other.cells[0] = one.cells[0]; }
#else
layout(binding = 0) buffer From { uint from[]; };
layout(binding = 1) buffer To { uint to[]; };
void main() { to[0] = 3u * from[0]; }
#endif
