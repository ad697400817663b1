// A bad request gets an error response, and the server goes on.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { Editor } = require("./editor.js");

const SHADER =
  "#version 460\n// A comment. // @comment\nvoid unused() {\nint never = 1; // @unused\n}\nvoid main() { // @main\nint a = 1; // @a\n}";
const FRAMED = (body) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;

test("a request that comes too early, too late or with bad arguments is refused by name", async (t) => {
  const editor = new Editor(t);
  const refuses = (command, args, saying) => assert.rejects(editor.send(command, args), saying);
  await refuses("next", { threadId: 1 }, /no shader has been launched/);
  await refuses("restart", {}, /no shader has been launched/);
  await refuses("frobnicate", {}, /does not know the request `frobnicate`/);
  await refuses("launch", {}, /missing field `program`/);
  await refuses("launch", { program: "absent.comp", cwd: editor.folder }, /absent\.comp/);
  await refuses("launch", { program: editor.write("a.comp", SHADER), cwd: "/no/such/folder" }, /`cwd` is no folder/);
  for (const [flags, saying] of [
    ["--frobnicate", /--frobnicate/],
    ["--watch", /restart takes up/],
    ["--at=9", /choose no invocation/],
    ["--groups=5000 --at=0..5000", /limit of 4096/],
  ]) {
    await refuses("launch", { program: "a.comp", cwd: editor.folder, args: flags.split(" ") }, saying);
  }

  await editor.begin("a.comp", "");
  const [{ id: frameId }] = await editor.stack();
  await refuses("next", { threadId: 7 }, /no thread has the id 7/);
  await refuses("next", { threadId: "one" }, /arguments of `next`/);
  await refuses("variables", { variablesReference: 999 }, /no variable has that reference/);
  await refuses("evaluate", { expression: "(".repeat(100_000) }, /limit/);
  await refuses("evaluate", { expression: "1 / 0" }, /has no value/);
  await refuses("source", { sourceReference: 5 }, /no such source/);
  await editor.go("next");
  await refuses("scopes", { frameId }, /each stop has ids of its own/);
  await editor.go("continue");
  await refuses("stackTrace", { threadId: 1 }, /has ended/);
});

test("a message that is no request is answered, and the next is read", async (t) => {
  const editor = new Editor(t);
  const bad = [
    FRAMED("{"),
    FRAMED("[]"),
    FRAMED('{"seq":90,"type":"event"}'),
    "Content-Length: many\r\n\r\n",
    "Other: 1\r\n\r\n",
  ];
  editor.server.stdin.write(bad.join(""));
  await editor.initializeRequest();
  assert.equal(editor.messages.filter(({ success }) => success === false).length, bad.length);
});

test("a breakpoint moves to the next code of its function, or says why it is not set", async (t) => {
  const editor = new Editor(t);
  editor.write("a.comp", SHADER);
  const [early] = await editor.breakAt("main");
  await editor.begin("a.comp", "");
  const { breakpoint } = editor.messages.find(({ event }) => event === "breakpoint").body;
  assert.deepEqual(
    [early.verified, breakpoint.id, breakpoint.verified, breakpoint.line],
    [false, early.id, true, editor.line("a")],
  );
  const refused = await editor.breakAt(
    "comment",
    "unused",
    { at: "a", condition: "a = 1" },
    { at: "a", hitCondition: "twice" },
  );
  assert.deepEqual(
    refused.map(({ verified }) => verified),
    [false, false, false, false],
  );
  assert.match(
    refused.map(({ message }) => message).join("\n"),
    /no code here\n.*no code here\n.*an operator at `= 1`\n.*hit count/,
  );
});

test("a condition that cannot be worked out stops, and says why", async (t) => {
  const editor = new Editor(t);
  const configure = () => editor.breakAt({ at: "a", condition: "b > 1" });
  assert.equal((await editor.begin(editor.write("a.comp", SHADER), "", { configure })).reason, "breakpoint");
  assert.match(editor.console("important"), /nothing is named `b`/);
});

test("the test client's own way to a breakpoint works", async (t) => {
  const editor = new Editor(t);
  editor.write("a.comp", SHADER);
  const location = { path: editor.file, line: editor.line("a") };
  await editor.hitBreakpoint({ program: editor.file }, location);
  assert.equal(await editor.mark(1), "a");
});

test("a disconnect ends a run that hangs", async (t) => {
  const editor = new Editor(t);
  editor.write(
    "a.comp",
    "#version 460\nlayout(binding = 0) coherent buffer D { uint flag; };\nvoid main() { while (flag == 0u); }",
  );
  const launched = editor.launchRequest({ program: editor.file, args: ["--timeout", "0"] }).catch(() => "failed");
  const exited = new Promise((resolve) => editor.server.on("exit", resolve));
  await editor.disconnectRequest();
  assert.deepEqual([await launched, await exited], ["failed", 0]);
});
