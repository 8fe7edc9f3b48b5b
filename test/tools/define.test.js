import { jsonSchema, tool, zodSchema } from "ai";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { calculator, markTools } from "../../src/built-in-tools.ts";
import { defineTask, defineTool, react, solve } from "../../src/index.ts";
import { openStore } from "../../src/store/index.ts";
import { toolsOf } from "../../src/tools/tool-set.ts";
import { calling, folderOf, use } from "./support.js";

const run = () => "ok";
const seen = (model) => model.calls.at(-1).prompt;

test("run gets the transformed input, the context and a call id", async () => {
  const input = z.object({ day: z.string().transform((day) => new Date(day)), nights: z.int().default(2) });
  const book = vi.fn(run);
  const tools = [defineTool({ name: "book", input, run: book })];
  await solve("Book it.", { model: calling("book", { day: "2030-01-02" }), tools, context: { user: 7 } });
  expect(book).toHaveBeenCalledExactlyOnceWith(
    { day: new Date("2030-01-02"), nights: 2 },
    { context: { user: 7 }, signal: expect.any(AbortSignal), callId: expect.any(String) },
  );
});

test.each([
  ["zod", { input: z.object({ n: z.number() }) }],
  ["JSON Schema", { input: { type: "object", properties: { n: { type: "number" } }, required: ["n"] } }],
  ["zod 3", { input: z3.object({ n: z3.number() }), parameters: { type: "object" } }],
])("input that fails a %s goes back to the model, and nothing runs", async (_, schema) => {
  const never = vi.fn();
  const model = calling("count", { n: "many" });
  await solve("Count.", { model, tools: [defineTool({ name: "count", ...schema, run: never })] });
  expect(seen(model)).toMatch(/expected "?number.*at n/is);
  expect(never).not.toHaveBeenCalled();
});

test("a call waits for approval, and runs once when it is allowed through another handle on the store", async () => {
  const folder = folderOf();
  const refund = vi.fn(run);
  const input = z.object({ usd: z.coerce.number() });
  const tools = [defineTool({ name: "refund", input, requireApproval: ({ usd }) => usd === 80, run: refund })];
  async function attempt(more) {
    const store = openStore(folder);
    const model = calling("refund", { usd: "80" });
    return solve("Refund me.", { model, tools, store, runId: "r1", ...more }).finally(() => store.close());
  }
  const { status, pending } = await attempt();
  expect([status, pending[0].tool, refund.mock.calls.length]).toEqual(["waiting", "refund", 0]);
  expect((await attempt({ approve: ({ id }) => id === pending[0].id || undefined })).status).toBe("answered");
  expect((await attempt()).status).toBe("answered");
  expect(refund).toHaveBeenCalledOnce();
});

const weather = tool({ inputSchema: z.object({ city: z.string() }), execute: ({ city }) => ({ city, degrees: 21 }) });

test.each([
  ["solve", { tools: { weather } }],
  ["react", { method: react({ tools: { weather } }) }],
  ["defineTask", { task: defineTask({ tools: { weather } }) }],
])("%s takes a record of AI SDK tools", async (_, options) => {
  const model = calling("weather", { city: "Oslo" });
  await solve("Is it warm?", { model, ...options });
  expect(seen(model)).toBe('{"city":"Oslo","degrees":21}');
});

test("an AI SDK tool's wrappers, streams, output and approval are honoured", async () => {
  const described = { type: "object", properties: { n: { type: "number" } } };
  const validate = ({ n }) => (n > 0 ? { success: true, value: n * 2 } : { success: false, error: new Error("low") });
  const tools = toolsOf({
    streams: tool({
      inputSchema: jsonSchema(described, { validate }),
      needsApproval: async (n, { experimental_context }) => n > experimental_context,
      async *execute(n) {
        yield "working";
        yield n;
      },
    }),
    old: tool({
      inputSchema: zodSchema(z3.object({ n: z3.number() })),
      execute: () => ({ raw: 1 }),
      toModelOutput: ({ output }) => ({ type: "text", value: `got ${output.raw}` }),
    }),
  });
  const [streams] = tools;
  expect(streams.parameters).toEqual(described);
  expect([await use(tools, "streams", { n: 4 }), await use(tools, "old", { n: 1 })]).toEqual([8, "got 1"]);
  await expect(streams.validate({ n: 0 })).rejects.toThrow("low");
  expect(await Promise.all([7, 9].map((context) => streams.requireApproval({ n: 4 }, { context })))).toEqual([
    true,
    false,
  ]);
});

test("requireApproval guards an AI SDK tool, and a near miss is refused", () => {
  expect(toolsOf({ weather: { ...weather, requireApproval: true } })[0].requireApproval).toBe(true);
  expect(() => toolsOf({ weather: { ...weather, approval: true } })).toThrow('Name it "requireApproval"');
});

test("a tool that is a class keeps its guard when it is renamed or marked", () => {
  class Pay {
    name = "pay";
    parameters = { type: "object" };
    #most = 50;
    run = run;
    requireApproval({ usd }) {
      return usd > this.#most;
    }
  }
  const [marked] = markTools({ send: new Pay() }, { readOnly: true });
  expect([20, 80].map((usd) => marked.requireApproval({ usd }))).toEqual([false, true]);
});

test("a spec names its tools, whatever their keys", () => {
  expect(react({ tools: [calculator] }).spec).toBe("react(tools=(calculator))");
  const method = react({ tools: { name: calculator, models: weather } });
  expect([method.spec, method.models]).toEqual(["react(tools=(name,models))", []]);
});

test("marks apply by name", () => {
  const [marked, plain] = markTools({ weather, calculator }, { requireApproval: ["weather"], readOnly: true });
  expect([marked.requireApproval, marked.readOnly, plain.requireApproval]).toEqual([true, true, undefined]);
});

test.each([
  [() => defineTool({ name: "two words", run }), "needs another name"],
  [() => defineTool({ name: "Finish", run }), "by which an agent answers"],
  [() => defineTool(), 'no "name"'],
  [() => defineTool({ name: "a" }), 'no "run"'],
  [() => defineTool({ name: "a", run, approval: true }), 'Did you mean "requireApproval"'],
  [() => defineTool({ name: "a", run, requireApproval: "yes" }), "a boolean or a function"],
  [() => defineTool({ name: "a", run, timeoutSeconds: 0 }), "above 0"],
  [() => defineTool({ name: "a", run, input: z.string() }), "must take an object"],
  [() => defineTool({ name: "a", run, input: { n: z.number() } }), "must take an object"],
  [() => defineTool({ name: "a", run, input: z3.object({}) }), "gives no JSON Schema"],
  [() => toolsOf([weather]), "no name of its own"],
  [() => toolsOf({ ask: tool({ inputSchema: z.object({}) }) }), 'no "execute"'],
  [() => toolsOf({ ask: run }), "type function"],
  [() => toolsOf(calculator), "one tool"],
  [() => toolsOf([Promise.resolve(calculator)]), "Await it"],
  [() => toolsOf([[calculator]]), "Spread it"],
  [() => toolsOf({ tools: [], close: run }), 'Give its "tools"'],
  [() => toolsOf([calculator], { calculator: weather }), 'Two tools are named "calculator"'],
  [() => defineTask({ tools: null }), "type null"],
  [() => markTools([{ ...calculator, needsApproval: true }], {}), 'Name it "requireApproval"'],
  [() => markTools([calculator], { requireApproval: ["calculater"] }), 'Did you mean "calculator"'],
  [() => solve("Q", { method: "react(tools=calculator)" }), "--tool"],
])("bad tools are refused (%#)", async (make, message) => {
  await expect(async () => make()).rejects.toMatchObject({ code: "input", message: expect.stringContaining(message) });
});
