import { describe, expect, test } from "vitest";
import { FLAGS } from "../../src/cli/flags.ts";
import { program } from "../../src/cli/program.ts";
import { storedSetup, variablesLayer } from "../../src/config/layers.ts";
import { SETTING_NAMES, settingsWhere } from "../../src/config/settings.ts";
import { batch, evaluate } from "../../src/eval/index.ts";
import { solve } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { serving } from "../server/support.js";

const ROWS = [{ question: "What is 2 + 2?", answer: "4" }];
const namesWhere = (has) => settingsWhere(has).map(([name]) => name);

test("a server's client can set only how the model samples, and the viewer's form only what to run", () => {
  expect(namesWhere(({ form }) => form)).toEqual(["method", "task"]);
  expect(namesWhere(({ client }) => client)).toEqual(["temperature", "reasoningEffort", "replyTokens"]);
});

test("what is secret has no flag or variable, and is neither stored nor sent to workers", () => {
  const secret = namesWhere((setting) => setting.secret);
  expect(secret).toEqual(expect.arrayContaining(["apiKey", "mcpServers", "server"]));
  expect(Object.values(FLAGS).flatMap(Object.keys)).not.toContain("apiKey");
  expect(variablesLayer({ COPPICE_API_KEY: "a", COPPICE_TOOL: "b" }).settings).toEqual({ tools: ["b"] });
  const settings = Object.fromEntries(SETTING_NAMES.map((name) => [name, "value"]));
  const stored = storedSetup({ folder: ".", settings, objects: {} }).settings;
  expect(SETTING_NAMES.filter((name) => !stored[name]).sort()).toEqual([...secret, "store"].sort());
  expect(namesWhere((setting) => setting.secret && setting.sentToWorkers)).toEqual([]);
});

describe.each([
  ["solve", (options) => solve("What is 2 + 2?", options)],
  ["batch", (options) => batch(ROWS, options)],
  ["evaluate", (options) => evaluate(ROWS, options)],
])("%s", (name, start) => {
  test.each([
    [{ budget: { calls: 1.5 } }, "budget.calls must be a whole number, 0 or more, not 1.5."],
    [{ budget: { tokens: 0.5 } }, "budget.tokens must be a whole number, 0 or more, not 0.5."],
    [{ budget: { calls: "3" } }, 'budget.calls must be a whole number, 0 or more, not "3".'],
    [{ budget: { seconds: Number.NaN } }, "budget.seconds must be a number, 0 or more, not NaN."],
    [{ budget: { costUsd: null } }, "budget.costUsd must be a number, 0 or more, not null."],
    [{ budget: null }, "budget names its limits, as in { costUsd: 0.05 }. It cannot be null."],
    [{ budget: [3] }, "It cannot be [3]."],
    [{ seed: 1.5 }, "seed must be a whole number, not 1.5."],
    ...(name === "solve" ? [] : [[{ rowBudget: null }, "rowBudget names its limits"]]),
    ...(name === "solve" ? [] : [[{ rowBudget: { calls: 2.5 } }, "rowBudget.calls must be a whole number"]]),
  ])("refuses %j before any call", async (options, message) => {
    const model = mockModel("Answer: 4");
    const refused = { code: "input", message: expect.stringContaining(message) };
    await expect(start({ model, ...options })).rejects.toMatchObject(refused);
    expect(model.calls).toEqual([]);
  });

  test("refuses null for its options, and takes Infinity for a limit", async () => {
    await expect(start(null)).rejects.toThrow(`The options of ${name} are an object.`);
    const { usage } = await start({ model: mockModel("Answer: 4"), budget: { calls: Infinity, seconds: 60.5 } });
    expect(usage.calls).toBeGreaterThan(0);
  });
});

describe("a flag that is given twice", () => {
  const parse = (name, ...args) => {
    const command = program().commands.find((one) => one.name() === name);
    command.parseOptions(args);
    return command.opts();
  };

  test.each([
    ["solve", "--method", "io", "cot"],
    ["solve", "--file", "a.txt", "b.txt"],
    ["solve", "--max-calls", "0", "4"],
    ["batch", "--model", "a", "b"],
    ["eval", "--recipe", "a.json", "b.json"],
    ["show", "--format", "json", "html"],
    ["serve", "--price", "1,2", "1,3"],
  ])("is refused by %s: %s", (command, flag, first, second) => {
    expect(() => parse(command, flag, first, `${flag}=${second}`)).toThrow(`${flag} is given twice`);
  });

  test("is taken where it says the same, or is a list", () => {
    expect(parse("solve", "--timeout", "60", "--timeout", "1m", "--json", "--json")).toEqual({
      timeout: 60,
      json: true,
    });
    expect(parse("eval", "--method", "io", "--method", "cot")).toEqual({ method: ["io", "cot"] });
  });
});

test.each([{ temperature: 0.5 }, { top_p: 0.5 }, { max_tokens: 99 }, { reasoning_effort: "low" }])(
  "a request's %j leaves a step's own settings as they are",
  async (fields) => {
    const method = async (cx, problem) => {
      const prompt = ({ messages }) => ({ messages, reasoningEffort: "high", presencePenalty: 1 });
      const parse = (reply) => [{ answer: reply.text, reply }];
      return (await cx.generate(problem, { name: "careful", prompt, parse }))[0];
    };
    const { post, upstream } = await serving(() => "4", { method });
    await post({ model: "coppice", ...fields });
    expect(upstream.requests[0].body).toMatchObject({ ...fields, reasoning_effort: "high", presence_penalty: 1 });
  },
);
