// An editor for the tests: VS Code's test client, with every message held to the protocol's schema.
const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { DebugClient } = require("@vscode/debugadapter-testsupport");
const Ajv = require("ajv-draft-04");

const { VKPRINTF, DEBUG_PROTOCOL_SCHEMA } = process.env;
const schema = JSON.parse(fs.readFileSync(DEBUG_PROTOCOL_SCHEMA, "utf8"));
const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, "protocol");
const PATIENCE = 120_000;

function faultOf(message) {
  const capitalized = (name) => name[0].toUpperCase() + name.slice(1);
  let kind = "ErrorResponse";
  if (message.type === "event") kind = `${capitalized(message.event)}Event`;
  else if (message.success) kind = `${capitalized(message.command)}Response`;
  const isValid = ajv.validate(`protocol#/definitions/${kind}`, message);
  return isValid ? null : `${ajv.errorsText()} in ${JSON.stringify(message)}`;
}

class Editor extends DebugClient {
  /** It works in a new folder, and the test fails if the server has ended or sent an invalid message. */
  constructor(test) {
    super("", "", "vkprintf");
    this.defaultTimeout = PATIENCE;
    this.folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "debugger-")));
    this.messages = [];
    this.server = spawn(VKPRINTF, ["debug"], { stdio: ["pipe", "pipe", "inherit"] });
    this.connect(this.server.stdout, this.server.stdin);
    const exited = new Promise((resolve) => this.server.on("exit", resolve));
    test.after(async () => {
      if (this.server.exitCode === null) await this.disconnectRequest();
      assert.equal(await exited, 0);
      fs.rmSync(this.folder, { recursive: true });
      assert.deepEqual(this.messages.map(faultOf).filter(Boolean), []);
    });
  }

  dispatch(body) {
    this.messages.push(JSON.parse(body));
    super.dispatch(body);
  }

  /** Writes the shader that `line` and `breakAt` then go by. */
  write(name, text) {
    this.file = path.join(this.folder, name);
    this.text = text;
    fs.writeFileSync(this.file, text);
    return name;
  }

  copy(name) {
    return this.write(name, fs.readFileSync(path.join(__dirname, "shaders", name), "utf8"));
  }

  tool(program, line) {
    return execFileSync(program, line.split(" "), { cwd: this.folder, encoding: "utf8" });
  }

  /** The line that ends in the comment `@mark`. */
  line(mark) {
    const index = this.text.split("\n").findIndex((line) => line.endsWith(`// @${mark}`));
    assert.ok(index >= 0, `no line is marked ${mark}`);
    return index + 1;
  }

  /** Gives the first stop. `configure` is called before the shader starts. */
  async begin(program, flags, { configure, ...more } = { stopOnEntry: true }) {
    await Promise.all([this.waitForEvent("initialized"), this.initializeRequest()]);
    const args = flags.split(" ").filter(Boolean);
    await this.launchRequest({ program, args, cwd: this.folder, ...more });
    await configure?.();
    return this.until(() => this.configurationDoneRequest());
  }

  /** Makes a request, and gives the body of the stop that follows. Its reason is "end" if the shader has ended. */
  async until(request) {
    let onStop, onEnd;
    const event = new Promise((resolve) => {
      this.once("stopped", (onStop = ({ body }) => resolve(body)));
      this.once("terminated", (onEnd = () => resolve({ reason: "end" })));
    });
    await request();
    const body = await event;
    this.off("stopped", onStop).off("terminated", onEnd);
    this.thread = body.threadId;
    return body;
  }

  go(command, threadId = this.thread) {
    return this.until(() => this.send(command, { threadId }));
  }

  /** The mark of the line that each of some commands leads to. */
  async marksAfter(...commands) {
    const marks = [];
    for (const command of commands) {
      const { reason } = await this.go(command);
      marks.push(reason === "end" ? reason : await this.mark());
    }
    return marks;
  }

  async breakAt(...wanted) {
    const withLine = (one) =>
      typeof one === "string" ? { line: this.line(one) } : { line: this.line(one.at), ...one };
    const source = { path: this.file };
    return (await this.setBreakpointsRequest({ source, breakpoints: wanted.map(withLine) })).body.breakpoints;
  }

  async stack(threadId = this.thread) {
    return (await this.stackTraceRequest({ threadId })).body.stackFrames;
  }

  async mark(threadId = this.thread) {
    const [{ line }] = await this.stack(threadId);
    return this.text?.split("\n")[line - 1]?.split("// @")[1] ?? `line ${line}`;
  }

  async evaluate(expression, { threadId = this.thread, frame = 0, context = "watch" } = {}) {
    const frameId = (await this.stack(threadId))[frame].id;
    return (await this.evaluateRequest({ expression, frameId, context })).body;
  }

  async value(expression, options) {
    return (await this.evaluate(expression, options)).result;
  }

  async parts({ variablesReference }, page = {}) {
    return (await this.variablesRequest({ variablesReference, ...page })).body.variables;
  }

  async values(container, page) {
    return Object.fromEntries((await this.parts(container, page)).map(({ name, value }) => [name, value]));
  }

  async scope(name, frame = 0) {
    const { scopes } = (await this.scopesRequest({ frameId: (await this.stack())[frame].id })).body;
    return scopes.find((scope) => scope.name === name);
  }

  async watchData(name, more = {}) {
    const { dataId } = (await this.dataBreakpointInfoRequest({ name })).body;
    const { breakpoints } = (await this.setDataBreakpointsRequest({ breakpoints: [{ dataId, ...more }] })).body;
    assert.equal(breakpoints[0].verified, true);
  }

  /** All that the console has had of one category. */
  console(category) {
    const own = this.messages.filter(({ event, body }) => event === "output" && body.category === category);
    return own.map(({ body }) => body.output).join("");
  }
}

module.exports = { Editor, VKPRINTF };
