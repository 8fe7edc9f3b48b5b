import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { writtenCalls } from "../../src/answers/tool-calls/written-calls.ts";
import { act, defineTool, react, solve } from "../../src/index.ts";
import { isHalfWritten, readMove } from "../../src/methods/react/read.ts";
import { inputFor, isCall, splitCall } from "../../src/methods/react/tool-call.ts";
import { mockModel } from "../../src/testing.ts";
import { stockTool } from "../react/support.js";
import { fuzz, mutated } from "../support/fuzz.js";

const INPUTS = ['{"sku": "A[1]", "sizes": [1, {"n": 2}]}', "{sku: 'A1', /* b */}", 'sku="A1"', "'A1'", ""];
const REPLIES = [
  "Thought: I need it.\nAction: stock[A1]\nObservation: 3",
  'Thought 2: So. Action 2: order({"sku": "A1", "count": 2})',
  '**Action:** order\nAction Input: ```json\n{"sku": "A1",\n"count": 2}\n```',
  '<tool_call>{"name": "stock", "arguments": {"sku": "A1"}}</tool_call>',
  "<function=order>\n<parameter=count>\n2\n</parameter>\n</function>",
  "```python\n[order(sku='A1', count=2)]\n```",
  "think[plan]",
  "It is known.\nfinish[12]",
  "Final Answer: 12",
];
const text = (examples) => fc.oneof(mutated(examples), fc.string(), fc.string({ unit: "binary" }));

const stock = stockTool();
const order = defineTool({ name: "order", input: z.object({ sku: z.string(), count: z.int() }), run: () => "Done." });

function read(reply) {
  const move = readMove(reply);
  expect(Object.values(move).filter((value) => typeof value !== "string")).toEqual([]);
  expect("action" in move && "final" in move).toBe(false);
  expect(isHalfWritten(reply)).toBeTypeOf("boolean");
  expect(isCall([stock], move.action ?? reply)).toBeTypeOf("boolean");
  expect(writtenCalls(reply, ["stock"])?.calls).not.toEqual([]);
  expect(reply).toContain(splitCall(reply).written);
}

/** A refusal is a plain Error, whose message goes to the model. */
async function readInput(written) {
  for (const tool of [stock, order]) {
    const input = await inputFor(tool, written).catch((error) => error);
    expect([Object.prototype, Error.prototype]).toContain(Object.getPrototypeOf(input));
  }
}

test("any reply is a thought, an action or an answer", () => {
  fuzz(fc.property(text(REPLIES), read), 1000);
});

test("any input is an object, or is refused", () => fuzz(fc.asyncProperty(text(INPUTS), readInput), 500));

test("a call with any JSON comes back as it was written, whatever is invented after it", () =>
  fuzz(
    fc.asyncProperty(
      fc.jsonValue({ maxDepth: 4 }),
      fc.constantFrom(0, 2),
      text(REPLIES),
      async (more, indent, rest) => {
        const json = JSON.stringify({ sku: "A1", more }, null, indent);
        const move = readMove(`Thought: Look.\nAction: stock[${json}]\nObservation: ${rest}`);
        expect(move).toEqual({ thought: "Look.", action: `stock[${json}]` });
        expect(await inputFor(stock, splitCall(move.action).written)).toEqual(JSON.parse(json));
      },
    ),
  ));

test("no reply makes an agent fail, under any protocol", () => {
  const call = fc.record({ id: fc.constant("1"), name: mutated(["stock", "order"]), arguments: text(INPUTS) });
  const reply = fc.record({
    text: text(REPLIES),
    toolCalls: fc.array(call, { maxLength: 1 }),
    finish: fc.constantFrom("stop", "length"),
  });
  const protocol = fc.constantFrom("text", "native", "paper");
  const agent = fc.constantFrom(act, react, (options) => react({ ...options, thoughts: "sparse" }));
  const property = fc.asyncProperty(reply, protocol, agent, async (reply, protocol, agent) => {
    const method = agent({ protocol, steps: 2, tools: [stock, order] });
    const { status } = await solve("How many?", { model: mockModel(() => reply), method });
    expect(["answered", "no-answer"]).toContain(status);
  });
  return fuzz(property, 150);
});

test.each([
  '\\"',
  '"',
  "[",
  "{",
  '{"a":',
  "{a:",
  "`",
  " ",
  "\n",
  "Action: ",
  "a. ",
  "{}",
  "a(\n",
  "a()\n",
  "a <tool_call>",
  "'",
  "='",
  ",",
  "a",
  "```\n",
  "<function=a><parameter=b>",
  "<function=stock>",
])("a long run of %j is read", async (piece) => {
  const run = piece.repeat(200_000 / piece.length);
  read(`Action: stock[${run}x`);
  read(run);
  await readInput(`{${run}}`);
  await readInput(`${run}x`);
});
