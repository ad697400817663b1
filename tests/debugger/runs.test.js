// Runs of each kind, and those that end badly.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { Editor, VKPRINTF } = require("./editor.js");

const GLSL = "#version 460\n#extension GL_EXT_abort : require\n";
const DATA = "layout(binding = 0) buffer Data { uint data[]; };\n";

for (const [name, text] of [
  [
    "a.comp",
    `${GLSL}layout(local_size_x = 4) in;\nvoid main() { uint me = gl_LocalInvocationIndex;\nif (me == 2u) abortEXT("lane %u", me); // @abort\n}`,
  ],
  [
    "a.slang",
    `[shader("compute")] [numthreads(4, 1, 1)] void main(uint me : SV_GroupIndex) {\nif (me == 2) abort("lane %u", me); // @abort\n}`,
  ],
]) {
  test(`an abort in ${name} is an exception with its message`, async (t) => {
    const editor = new Editor(t);
    const { reason, text: message, threadId } = await editor.begin(editor.write(name, text), "", {});
    assert.deepEqual([reason, message, threadId, await editor.mark()], ["exception", "lane 2", 3, "abort"]);
    assert.equal(await editor.value("me"), "2");
    assert.equal((await editor.go("continue")).reason, "end");
  });
}

test("a finding outside the threads, and a breakpoint that only another hits, name the flag", async (t) => {
  const editor = new Editor(t);
  const text = `${GLSL}layout(local_size_x = 2) in;\n${DATA}void main() { uint me = gl_GlobalInvocationID.x;\nif (me == 1u)\nme = 0u; // @rare\ndata[me] = 1u; }`;
  const configure = () => editor.breakAt("rare");
  assert.equal(
    (await editor.begin(editor.write("a.comp", text), "--groups 2 --len data=3 --sanitize=bounds", { configure }))
      .reason,
    "end",
  );
  assert.match(
    editor.console("important"),
    /`bounds` finding is in \(3,0,0\).*--at 3,0,0.*\n.*but \(1,0,0\) hits it.*--at 1,0,0/,
  );
});

test("a stripped module has its printed IR as its source", async (t) => {
  const editor = new Editor(t);
  editor.write("a.comp", `#version 460\n${DATA}void main() { data[1] = data[0] * 3u; }`);
  editor.tool("glslangValidator", "-V -g0 a.comp -o bare.spv");
  await editor.begin("bare.spv", "--set 0.0=7,0");
  const [{ source }] = await editor.stack();
  const lines = (await editor.sourceRequest({ sourceReference: source.sourceReference })).body.content.split("\n");
  const product = lines.findIndex((line) => line.includes("imul"));
  await editor.setBreakpointsRequest({ source, breakpoints: [{ line: product + 1 }] });
  await editor.marksAfter("continue", "next");
  assert.equal((await editor.stack())[0].line, product + 2);
  assert.deepEqual([await editor.value(lines[product].match(/%\d+/)[0]), await editor.value("0.0")], ["21", "7, 0"]);
});

test("a thread goes through steps and passes, and buffers are as each started", async (t) => {
  const editor = new Editor(t);
  editor.write(
    "add.comp",
    `${GLSL}${DATA}layout(binding = 1) uniform Step { uint k, unread; };\nvoid main() { data[gl_WorkGroupID.x] += k; }`,
  );
  editor.write("double.comp", `${GLSL}${DATA}void main() {\ndata[gl_WorkGroupID.x] *= 2u; // @double\n}`);
  const flags = "--groups 2 --then double.comp --groups 2 --set data=1,5 --each k=1,2,3 --each unread=7,8,9";
  await editor.begin("add.comp", flags, { configure: () => editor.breakAt({ at: "double", hitCondition: "2" }) });
  assert.deepEqual([(await editor.stack())[0].name, await editor.value("data")], ["main (step 1, pass 1)", "6, 14"]);
  await editor.marksAfter("stepBack");
  assert.deepEqual([(await editor.stack())[0].name, await editor.value("unread")], ["main (step 1, pass 0)", "8"]);
});

test("a draw has a vertex and a pixel, whose fragments come in turn", async (t) => {
  const editor = new Editor(t);
  const fixtures = `${__dirname}/../fixtures/recordings-v1`;
  const configure = () =>
    editor.setBreakpointsRequest({ source: { path: `${fixtures}/layers.frag` }, breakpoints: [{ line: 6 }] });
  await editor.begin(`${fixtures}/layers.vert`, `${fixtures}/layers.frag --vertices 9`, { configure });
  assert.deepEqual(
    (await editor.threadsRequest()).body.threads.map(({ name }) => name),
    ["(0,0,0) vertex", "(0,0,0)"],
  );
  await editor.marksAfter("continue", "next");
  assert.deepEqual([(await editor.stack())[0].name, await editor.value("shade")], ["main (fragment 1)", "2"]);
  assert.deepEqual(await editor.values(await editor.scope("Outputs")), { colour: "2, 0.5, 0, 1" });
  assert.match(await editor.value("why colour.y"), /gl_FragCoord.x = 0.5/);
});

test("a name is the innermost in scope, and a pointer is what it points at", async (t) => {
  const editor = new Editor(t);
  const text = `${GLSL}${DATA}layout(constant_id = 0) const int N = 2;
    void grow(inout int n, out int unset) {
      n += N;
      unset = 0; // @grown
    }
    void main() {
      int x = 1, spare;
      for (int i = 0; i < 1; i++) {
        int x = 5;
        grow(x, spare);
        data[0] = 0u; // @inside
      }
      data[1] = 0u; // @outside
    }`;
  await editor.begin(editor.write("a.comp", text), "--set N=3", {
    configure: () => editor.breakAt("grown", "inside", "outside"),
  });
  assert.deepEqual(
    [await editor.values(await editor.scope("Locals")), await editor.value("N")],
    [{ n: "8", unset: "not set" }, "3"],
  );
  await editor.go("continue");
  assert.equal(await editor.value("x"), "8");
  await editor.go("continue");
  assert.equal((await editor.values(await editor.scope("Locals"))).x, "1");
});

test("a scope starts at its declaration, wherever the first assignment is", async (t) => {
  const editor = new Editor(t);
  const text = `${GLSL}${DATA}int t = 100;
    void main() {
      int y = 3, x = 5;
      if (data[0] == 0u) { int y = 4; data[1] = y; }
      int t;
      if (y == 3) {
        t = 1;
      }
      for (int i = 0; i < 2; i++) {
        int x = 40 + i; // @declared
        data[1] = x; // @inside
      }
      data[1] = x + y + t; // @outside
    }`;
  await editor.begin(editor.write("a.comp", text), "", {
    configure: () => editor.breakAt("declared", "inside", "outside"),
  });
  for (const x of ["5", "40", "5", "41"]) {
    assert.equal(await editor.value("x"), x);
    await editor.go("continue");
  }
  assert.deepEqual(await editor.values(await editor.scope("Locals")), { y: "3", x: "5", t: "1" });
  assert.equal(await editor.value("t"), "1");
});

test("a variable that an optimizer has made values of has the latest", async (t) => {
  const editor = new Editor(t);
  editor.write(
    "a.comp",
    `#version 460\n${DATA}void main() {
      uint sum = 0u;
      for (uint k = 0u; k < data[0]; k++) {
        sum += 5u;
      }
      data[1] = sum; // @stored
    }`,
  );
  editor.tool("glslangValidator", "-V -gVS a.comp -o a.spv");
  editor.tool("spirv-opt", "-O a.spv -o a.spv");
  await editor.begin("a.spv", "--set data=2,0", { configure: () => editor.breakAt("stored") });
  assert.equal(await editor.value("sum"), "10");
});

test("integers wrap around as the shader's do, and a cbuffer's member goes by its own name", async (t) => {
  const editor = new Editor(t);
  const text = `cbuffer Settings { int mode; }; RWStructuredBuffer<uint> data;
    [shader("compute")] [numthreads(1, 1, 1)] void main(uint i : SV_GroupIndex) {
      data[i] = mode; // @stored
    }`;
  await editor.begin(editor.write("a.slang", text), "--set mode=-3", { configure: () => editor.breakAt("stored") });
  for (const [expression, value] of [
    ["i - 1", "4294967295"],
    ["(i + 3) * 0x80000001u >> 28", "8"],
    ["mode < i", "false"],
    ["mode >> 1", "-2"],
    ["mode < 0 ? ~i : 010", "4294967295"],
  ]) {
    assert.equal(await editor.value(expression), value, expression);
  }
});

for (const [name, text] of [
  [
    "a.comp",
    `${GLSL}int twice(int x) { return 2 * x; }\nvoid main() { int n = 0;
      do {
        n = twice(0) + // @first
          twice(0) + n + 1;
      } while (n < 3); // @second
    }`,
  ],
  [
    "a.wgsl",
    `fn grow(n: ptr<function, i32>) -> bool { // @first
      *n += 1;
      return *n < 3; // @second
    }
    @compute @workgroup_size(1) fn main() { var n = 0; while (grow(&n)) {} }`,
  ],
]) {
  test(`a line of ${name} is hit once each time that it runs`, async (t) => {
    const editor = new Editor(t);
    const logs = ["first", "second"].map((at) => ({ at, logMessage: "{n}" }));
    await editor.begin(editor.write(name, text), "", { configure: () => editor.breakAt(...logs) });
    assert.equal(editor.console("console").trim().replaceAll("\n", " "), "0 1 1 2 2 3");
  });
}

test("after a barrier, atomics have their last value and a race has none", async (t) => {
  const editor = new Editor(t);
  const text = `${GLSL}layout(local_size_x = 16) in;\n${DATA}shared uint total, raced, never;
    void main() { uint me = gl_LocalInvocationIndex;
      if (me == 0u) total = 0u;
      barrier();
      atomicAdd(total, me + 1u);
      raced = me;
      barrier();
      data[me] = total + raced + never; // @after
    }`;
  await editor.begin(editor.write("a.comp", text), "", { configure: () => editor.breakAt("after") });
  assert.deepEqual(await editor.values(await editor.scope("Shared")), { total: "136", raced: "?", never: "not set" });
});

test("a long array comes in groups to an editor that asks for no pages", async (t) => {
  const editor = new Editor(t);
  await editor.begin(editor.write("a.comp", `${GLSL}${DATA}void main() { data[0] = 1u; }`), "--len data=3000");
  const groups = await editor.parts(await editor.evaluate("data"));
  assert.deepEqual(
    groups.map(({ name }) => name),
    ["[0..1024]", "[1024..2048]", "[2048..3000]"],
  );
  assert.equal((await editor.parts(groups[2])).at(-1).evaluateName, "data[2999]");
});

test("a shader that hangs stops where it was, unless its driver has ended the loop", async (t) => {
  const editor = new Editor(t);
  const text = `${GLSL}layout(binding = 0) coherent buffer Data { uint flag; };\nvoid main() { uint spins = 0u;\nwhile (flag == 0u) spins++; // @spin\n}`;
  const begun = editor.begin(editor.write("a.comp", text), "--timeout 2 --buffer-size 1MiB --max-buffer-size 1MiB", {});
  const { reason, message } = await begun.catch((error) => error);
  if (message) return assert.match(message, /the driver ended a loop early/);
  assert.deepEqual([reason, await editor.mark()], ["exception", "spin"]);
  assert.ok(Number(await editor.value("spins")) > 1000);
  assert.match(editor.console("stderr"), /timeout/);
});

test("a dump is printed as `run` prints it", async (t) => {
  const editor = new Editor(t);
  const name = editor.write("a.comp", `${GLSL}${DATA}void main() { data[0] = 9u; }`);
  await editor.begin(name, "--len data=2 --dump data");
  assert.equal(editor.console("stderr"), editor.tool(VKPRINTF, "run a.comp --len data=2 --dump data"));
});
