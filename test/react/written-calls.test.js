import { describe, expect, test } from "vitest";
import { z } from "zod";
import { defineTask, defineTool, react, solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";
import { serving } from "../server/support.js";

const SCHEMAS = {
  stock: z.object({ product: z.string() }),
  orders: z.object({ shops: z.array(z.string()), days: z.int(), open: z.boolean().optional() }),
  today: z.object({}),
};
const OFFERED = Object.entries(SCHEMAS).map(([name, schema]) => ({ name, parameters: z.toJSONSchema(schema) }));

/** An agent whose model gives this reply until it has seen a result, and then answers 37. */
async function agent(reply, protocol, options) {
  const calls = [];
  const tools = Object.entries(SCHEMAS).map(([name, input]) =>
    defineTool({ name, input, run: (given) => calls.push([name, given]) && "37 in stock" }),
  );
  const model = mockModel(({ prompt }) => (prompt.includes("37 in stock") ? "Answer: 37" : reply));
  const result = await solve("Look up the stock of candles.", {
    model,
    tools,
    method: react({ protocol }),
    ...options,
  });
  return { ...result, calls, model };
}

const withCallersTools = (reply) =>
  solve(
    { messages: [{ role: "user", content: "Tell me about candles." }], tools: OFFERED },
    { model: mockModel(() => reply), method: "cot" },
  );
const callsOf = ({ reply }) => reply?.toolCalls?.map((call) => [call.name, JSON.parse(call.arguments)]);

const STOCK = ["stock", { product: "candles" }];
const ORDERS = ["orders", { shops: ["north"], days: 14, open: true }];
const TODAY = ["today", {}];
const INPUT = '{"product": "candles"}';
const CALL = `{"name": "stock", "arguments": ${INPUT}}`;
const fenced = (text, language = "json") => `\`\`\`${language}\n${text}\n\`\`\``;
const qwen = (name, parameters) =>
  `<tool_call>\n<function=${name}>\n${Object.entries(parameters)
    .map(([key, value]) => `<parameter=${key}>\n${value}\n</parameter>\n`)
    .join("")}</function>\n</tool_call>`;

describe.each([
  ["Hermes", `<tool_call>\n${CALL}\n</tool_call>`, STOCK],
  ["Hermes after a sentence, left open", `I will check. <tool_call>${CALL}`, STOCK],
  ["Hermes, twice", `<tool_call>${CALL}</tool_call>\n<tool_call>{"name": "today"}</tool_call>`, STOCK, TODAY],
  ["Hermes before an invented result", `Hm.\n<tool_call>${CALL}</tool_call>\nIt has 90.\nAnswer: 90`, STOCK],
  ["Qwen's XML", qwen("stock", { product: "candles" }), STOCK],
  ["Qwen's XML with typed values", qwen("orders", { shops: "['north']", days: 14, open: "True" }), ORDERS],
  ["Qwen's XML with digits for text", qwen("stock", { product: "1.10" }), ["stock", { product: "1.10" }]],
  ["Qwen's XML with no arguments", qwen("today", {}), TODAY],
  ["GLM", "<tool_call>stock\n<arg_key>product</arg_key>\n<arg_value>candles</arg_value>\n</tool_call>", STOCK],
  [
    "invoke",
    '<function_calls>\n<invoke name="stock">\n<parameter name="product">candles</parameter>\n</invoke>\n</function_calls>',
    STOCK,
  ],
  ["Llama's JSON", `{"name": "stock", "parameters": ${INPUT}}`, STOCK],
  ["Llama's JSON, twice", `${CALL}; {"type": "function", "name": "today", "parameters": {}}`, STOCK, TODAY],
  ["Llama's python_tag", `<|python_tag|>{"name": "stock", "parameters": ${INPUT}}<|eom_id|>`, STOCK],
  ["Llama's function tag", `<function=stock>${INPUT}</function>`, STOCK],
  ["Mistral", `[TOOL_CALLS]stock[ARGS]${INPUT}`, STOCK],
  ["Mistral with ids", `[TOOL_CALLS]stock[CALL_ID]a1B2c3D4e[ARGS]${INPUT}[TOOL_CALLS]today[ARGS]{}`, STOCK, TODAY],
  ["Mistral's list", `[TOOL_CALLS] [${CALL}]</s>`, STOCK],
  ["Harmony", `<|channel|>commentary to=functions.stock <|constrain|>json<|message|>${INPUT}<|call|>`, STOCK],
  [
    "Harmony after its analysis",
    `<|channel|>analysis<|message|>Look.<|end|><|start|>assistant to=functions.stock<|channel|>commentary json<|message|>${INPUT}`,
    STOCK,
  ],
  ["Harmony without its tokens", `Look.assistantcommentary to=functions.stock json${INPUT}`, STOCK],
  [
    "DeepSeek V3",
    `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>stock\n${fenced(INPUT)}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
    STOCK,
  ],
  ["DeepSeek V3.1", `Looking.<｜tool▁call▁begin｜>stock<｜tool▁sep｜>${INPUT}<｜tool▁call▁end｜>`, STOCK],
  [
    "Kimi",
    `<|tool_calls_section_begin|><|tool_call_begin|>functions.stock:0<|tool_call_argument_begin|>${INPUT}<|tool_call_end|>`,
    STOCK,
  ],
  ["Python", "[orders(shops=['north'], days=14, open=True), today()]", ORDERS, TODAY],
  ["Python with marks in a string", `stock(product='it\\'s "a=1" :)')`, ["stock", { product: `it's "a=1" :)` }]],
  ["Gemini's tool_code", fenced('print(default_api.stock(product="candles"))', "tool_code"), STOCK],
  ["fenced JSON", `I will check.\n${fenced(CALL)}`, STOCK],
  ["fenced JSON before a remark", `${fenced(CALL)}\nOne moment.`, STOCK],
  ["JSON before an invented result", `I will check.\n${CALL}\nResult: 90\nAnswer: 90`, STOCK],
  [
    "OpenAI's message",
    JSON.stringify({ tool_calls: [{ id: "1", type: "function", function: { name: "stock", arguments: INPUT } }] }),
    STOCK,
  ],
  ["LangChain", `Thought: I should check.\nAction:\n${fenced(`{"action": "stock", "action_input": ${INPUT}}`)}`, STOCK],
  ["keywords after Action", 'Thought: I should check.\nAction: orders(shops=["north"], days=14, open=True)', ORDERS],
])("a call in the content, as in %s", (form, reply, ...calls) => {
  test.each(["native", "text"])("is made by an agent (%s)", async (protocol) => {
    expect(await agent(reply, protocol)).toMatchObject({ answer: "37", calls });
  });

  if (form !== "keywords after Action") {
    test("goes back to a caller", async () => expect(callsOf(await withCallersTools(reply))).toEqual(calls));
  }
});

test.each([
  ["orders", { shops: '["north"]', days: 14, open: true }, ORDERS],
  ["orders", { shops: ["north"], days: "14", open: "true" }, ORDERS],
  ["orders", { shops: ["north"], days: 14, open: null }, ["orders", { shops: ["north"], days: 14 }]],
  ["stock", INPUT, STOCK],
  ["stock", JSON.stringify(INPUT), STOCK],
  ["stock", { product: '["null"]' }, ["stock", { product: '["null"]' }]],
])("the arguments of %s, sent as %j, get the schema's types", async (name, input, call) => {
  const reply = { toolCalls: [{ id: "c1", name, arguments: JSON.stringify(input) }] };
  expect(await agent(reply)).toMatchObject({ answer: "37", calls: [call] });
  expect(callsOf(await withCallersTools(reply))).toEqual([call]);
});

test.each([
  '{"name": "stock"}',
  '{"name": "stock", "count": 37}',
  '{"name": "Ada", "parameters": {"age": 36}}',
  `{"name": "stock", "description": "Counts.", "parameters": {"type": "object"}}`,
  `{"log": [\n${CALL}\n]}`,
  'You can call stock(product="candles")',
  "today() gives the date.",
  `The request ${CALL} was refused.`,
  "Qwen puts a call between <tool_call> and </tool_call>",
  `Write \`<tool_call>${CALL}</tool_call>\``,
  fenced('<tool_call>{"name": "weather", "arguments": {}}</tool_call>', "xml"),
  fenced('import shop\nstock(product="candles")', "python"),
  fenced('stock(product="candles")\nexit(0)\nx = 1', "python"),
  `I sent:\n${fenced(CALL)}\nAnswer: 12`,
  `Answer:\n${fenced(CALL)}`,
])("%j stays an answer", async (reply) => {
  expect(await agent(reply)).toMatchObject({ status: "answered", calls: [], usage: { calls: 1 } });
  const result = await withCallersTools(reply);
  expect([result.status, result.reply.text, callsOf(result)]).toEqual(["answered", reply, undefined]);
});

test.each([
  '<tool_call>\n{"name": "stock", "arguments": {"product": "cand',
  "<tool_call>\n<function=stock>\n<parameter=product>\ncand",
  '<tool_call>{"name": "erase", "arguments": {}}</tool_call>',
  `<tool_call>${CALL}</tool_call>\n<tool_call>{"name": "tod`,
  "[TOOL_CALLS]",
  "orders(shops=names, days=7 * 2)",
  `It might be\n${fenced(CALL)}\nor something like it.`,
])("%j is neither run nor taken for an answer", async (reply) => {
  expect(await agent(reply)).toMatchObject({ status: "no-answer", calls: [] });
  expect(await withCallersTools(reply)).toMatchObject({ status: "no-answer", usage: { calls: 2 } });
});

test("calls that were written as text go back to the model as text, each with its result", async () => {
  const { model } = await agent(`Both.\n[${CALL}, {"name": "today", "arguments": {}}]`);
  expect(model.calls[1].request.messages.slice(-4)).toEqual([
    { role: "assistant", content: 'Thought: Both.\nAction: stock[{"product":"candles"}]' },
    { role: "user", content: "Observation: 37 in stock" },
    { role: "assistant", content: "Action: today[{}]" },
    { role: "user", content: "Observation: 37 in stock" },
  ]);
});

test.each([
  `Action:\n${fenced('{"action": "Final Answer", "action_input": "12"}')}`,
  'Action: finish(answer="12")',
  '<tool_call>{"name": "finish", "arguments": {"answer": 12}}</tool_call>',
])("%j gives the answer", async (reply) => {
  expect((await agent(reply, "text")).answer).toBe("12");
});

test("a typed answer keeps a field that is named answer", async () => {
  const task = defineTask({ answer: z.object({ answer: z.int() }) });
  expect((await agent('Action: finish[{"answer": 12}]', "text", { task })).answer).toEqual({ answer: 12 });
});

test("an agent that is out of steps does not conclude with a call", async () => {
  const tools = [defineTool({ name: "today", run: () => "Monday" })];
  const model = mockModel("[TOOL_CALLS]today[ARGS]{}");
  expect((await solve("When?", { model, tools, method: react({ steps: 1 }) })).status).toBe("no-answer");
});

test("the server sends a call from the content as a tool call, with no markup", async () => {
  const { post } = await serving(() => `I will check.\n${qwen("stock", { product: "candles" })}`);
  const response = await post({ tools: OFFERED.map((tool) => ({ type: "function", function: tool })) });
  expect((await response.json()).choices[0]).toMatchObject({
    finish_reason: "tool_calls",
    message: {
      content: "I will check.",
      tool_calls: [
        { id: expect.stringMatching(/^\w{9}$/), function: { name: "stock", arguments: '{"product":"candles"}' } },
      ],
    },
  });
});
