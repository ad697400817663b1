// Each feature, in each language. In the tour, values[k] is k + 1, so invocation n sums 14 + 6n.
const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const { Editor, VKPRINTF } = require("./editor.js");

const INPUTS = "--set values=1,2,3,4,5,6,7,8,9,10,11,12 --len bodies=4";

for (const name of ["tour.comp", "tour.wgsl", "tour.slang"]) {
  async function tour(t, { breakpoints, flags = "" } = {}) {
    const editor = new Editor(t);
    const options = breakpoints ? { configure: () => editor.breakAt(...breakpoints) } : undefined;
    editor.first = await editor.begin(editor.copy(name), `${INPUTS} ${flags}`, options);
    return editor;
  }

  describe(name, () => {
    test("it steps over, in, out and back", async (t) => {
      const editor = await tour(t);
      assert.deepEqual([editor.first.reason, await editor.mark()], ["entry", "first"]);
      assert.deepEqual(await editor.marksAfter("next", "next", "next", "next"), ["second", "loop", "if", "sum"]);
      assert.deepEqual(await editor.marksAfter("stepIn", "next", "stepBack", "stepOut"), [
        "scaled",
        "return",
        "scaled",
        "sum",
      ]);
      const onwards = ["loop", "if", "sum", "loop", "if", "continue", "loop", "if", "sum", "loop", "tile"];
      assert.deepEqual(await editor.marksAfter(...onwards.map(() => "next")), onwards);
      assert.equal(await editor.value("sum"), "14");
      assert.deepEqual(await editor.marksAfter("stepBack", "stepBack"), ["loop", "sum"]);
      assert.deepEqual([await editor.value("sum"), await editor.value("i")], ["6", "3"]);
      assert.deepEqual(await editor.marksAfter("reverseContinue", "stepBack", "continue"), ["first", "first", "end"]);
    });

    test("breakpoints have conditions, hit counts and messages, and stop both ways", async (t) => {
      const editor = await tour(t, { breakpoints: [{ at: "sum", condition: "i >= 1u && values[i] > 0.5" }] });
      assert.deepEqual([editor.first.reason, await editor.value("i")], ["breakpoint", "1"]);
      await editor.go("continue");
      assert.equal(await editor.value("i"), "3");
      await editor.go("reverseContinue");
      assert.equal(await editor.value("i"), "1");

      await editor.breakAt({ at: "scaled", hitCondition: "3" }, "continue", {
        at: "tile",
        logMessage: "got {sum + 1}",
      });
      assert.deepEqual(await editor.marksAfter("continue", "continue"), ["continue", "scaled"]);
      assert.equal(await editor.value("x"), "4");
      assert.deepEqual(await editor.marksAfter("continue"), ["end"]);
      assert.equal(editor.console("console"), "got 15\n");
    });

    test("a function breakpoint stops at its first line, with the call stack", async (t) => {
      const editor = await tour(t, { flags: "--at 1" });
      await editor.setFunctionBreakpointsRequest({ breakpoints: [{ name: "scaled", hitCondition: ">1" }] });
      assert.equal((await editor.go("continue")).reason, "function breakpoint");
      const frames = (await editor.stack()).map(({ name, line, source }) => [name, line, source.path]);
      assert.deepEqual(frames, [
        ["scaled", editor.line("scaled"), editor.file],
        ["main", editor.line("sum"), editor.file],
      ]);
      assert.deepEqual(await editor.values(await editor.scope("Locals")), { x: "3", by: "2" });
      const { me, sum, i } = await editor.values(await editor.scope("Locals", 1));
      assert.deepEqual([me, sum, i], ["1", "4", "1"]);
    });

    test("it stops where a variable, shared memory or a buffer changes", async (t) => {
      const editor = await tour(t, { breakpoints: ["loop"] });
      await editor.breakAt();
      await editor.watchData("sum");
      const seen = [];
      for (const command of ["continue", "continue", "continue", "reverseContinue"]) {
        seen.push([(await editor.go(command)).reason, await editor.mark(), await editor.value("sum")]);
      }
      assert.deepEqual(
        seen,
        ["2", "6", "14", "6"].map((sum) => ["data breakpoint", "sum", sum]),
      );
      await editor.watchData("tile[3]");
      assert.deepEqual([...(await editor.marksAfter("continue")), await editor.value("tile[3]")], ["barrier", "32"]);
      await editor.watchData("values[8]");
      assert.deepEqual([...(await editor.marksAfter("continue")), await editor.value("values[8]")], ["last", "32"]);
    });

    test("it shows inputs, shared memory and buffers, with structs and pages", async (t) => {
      const editor = await tour(t, { breakpoints: ["barrier", "last"], flags: "--at 1" });
      assert.ok(Object.values(await editor.values(await editor.scope("Inputs"))).includes("1, 0, 0"));
      assert.deepEqual(await editor.values(await editor.scope("Shared")).then(({ tile }) => tile.split(", ")[1]), "20");
      await editor.go("continue");
      assert.deepEqual(await editor.values(await editor.scope("Shared")), { tile: "14, 20, 26, 32" });

      const buffers = Object.fromEntries(
        (await editor.parts(await editor.scope("Buffers"))).map((one) => [one.name, one]),
      );
      assert.deepEqual([buffers.values.indexedVariables, buffers.values.type], [12, "f32[]"]);
      assert.deepEqual(await editor.values(buffers.values, { filter: "indexed", start: 10, count: 5 }), {
        "[10]": "11",
        "[11]": "12",
      });
      const [body] = await editor.parts(buffers.bodies, { start: 1, count: 1 });
      assert.deepEqual(await editor.values(body), { place: "20, 26", mass: "5" });
      const [place] = await editor.parts(body);
      assert.deepEqual([place.evaluateName, await editor.values(place)], ["bodies[1].place", { x: "20", y: "26" }]);
    });

    test("a name or a path can be hovered or watched", async (t) => {
      const editor = await tour(t, { breakpoints: ["print"] });
      assert.equal(await editor.value("body", { context: "hover" }), "{place = (14, 32), mass = 5}");
      const watches = [
        "body.place.y",
        "body.place.yx",
        "values[me + 2]",
        "tile[3 - me] / sum > 2",
        "isnan(body.place)",
      ];
      assert.deepEqual(await Promise.all(watches.map((text) => editor.value(text))), [
        "32",
        "32, 14",
        "3",
        "true",
        "false",
      ]);
      await assert.rejects(editor.value("bdoy"), /did you mean `body`/);
      await assert.rejects(editor.value("values[12]"), /outside the length 12/);
    });

    test("invocations are threads, which keep in step and can each be stepped", async (t) => {
      const editor = await tour(t, { breakpoints: ["tile"] });
      const { threads } = (await editor.threadsRequest()).body;
      assert.deepEqual(
        threads.map(({ name }) => name),
        ["(0,0,0)", "(1,0,0)", "(2,0,0)", "(3,0,0)"],
      );
      const threadId = threads[2].id;
      assert.deepEqual([await editor.mark(threadId), await editor.value("sum", { threadId })], ["tile", "26"]);
      assert.equal((await editor.go("next", threadId)).threadId, threadId);
      assert.deepEqual([await editor.value("tile[2]"), await editor.mark(threads[0].id)], ["26", "barrier"]);
    });

    test("messages go to the console as they are passed, and once", async (t) => {
      const editor = await tour(t, { breakpoints: ["print"] });
      assert.equal(editor.console("stdout"), "");
      await editor.marksAfter("next", "stepBack", "next");
      assert.equal(editor.console("stdout"), "sum 14\n");
      await editor.go("continue");
      assert.equal(editor.console("stdout"), "sum 14\nsum 20\nsum 26\nsum 32\n");
    });

    test("`why` goes back from the moment at hand, across invocations", async (t) => {
      const editor = await tour(t, { breakpoints: [{ at: "if", hitCondition: "2" }, "print"] });
      const inputs = async (name) => {
        const tree = await editor.value(`why ${name}`, { context: "repl" });
        return [
          tree.split("  ")[0],
          ...[...tree.matchAll(/values\[(\d+)\] = \d+ +input/g)].map((found) => Number(found[1])).sort(),
        ];
      };
      assert.deepEqual(await inputs("sum"), ["sum = 2", 0]);
      await editor.go("continue");
      assert.deepEqual(await inputs("body.place.y"), ["body.place.y = 32", 3, 4, 6]);
    });

    test("a finding is an exception, in its own thread and iteration", async (t) => {
      const editor = new Editor(t);
      const stop = await editor.begin(
        editor.copy(name),
        "--set values=1,2,3,4,5,3e38,7,8,9,10,11,12 --len bodies=4 --sanitize=nan",
        {},
      );
      assert.deepEqual([stop.reason, stop.threadId, await editor.mark()], ["exception", 3, "scaled"]);
      assert.equal(await editor.value("i", { frame: 1 }), "3");
      assert.equal((await editor.exceptionInfoRequest({ threadId: 3 })).body.exceptionId, "nan");
      await editor.setExceptionBreakpointsRequest({ filters: [] });
      assert.equal((await editor.go("continue")).reason, "end");
      assert.equal(editor.messages.find(({ event }) => event === "exited").body.exitCode, 1);
    });

    test("a capture opens with the source that it holds", async (t) => {
      const editor = new Editor(t);
      editor.tool(VKPRINTF, `run ${editor.copy(name)} ${INPUTS} --capture bug`);
      const { text } = editor;
      editor.write(name, "edited since");
      editor.text = text;
      await editor.begin("bug", "");
      const [{ source }] = await editor.stack();
      assert.equal(
        (await editor.sourceRequest({ source, sourceReference: source.sourceReference })).body.content,
        text,
      );
      await editor.setBreakpointsRequest({ source, breakpoints: [{ line: editor.line("tile") }] });
      assert.deepEqual([...(await editor.marksAfter("continue")), await editor.value("sum")], ["tile", "14"]);
    });

    test("a restart takes up an edit, and one that fails costs nothing", async (t) => {
      const editor = await tour(t, { breakpoints: ["tile"] });
      const { text } = editor;
      editor.write(name, text.replace("x * by", "x * bye"));
      await assert.rejects(editor.restartRequest({}), /bye/);
      assert.match(await editor.value("why sum"), /^sum = 14/);
      editor.write(name, text.replace("x * by", "x + by"));
      await editor.until(() => editor.restartRequest({}));
      assert.deepEqual([await editor.mark(), await editor.value("sum")], ["tile", "13"]);
    });
  });
}
