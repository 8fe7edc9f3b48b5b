import { getLlama } from "node-llama-cpp";
import { afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { solve } from "../../src/index.ts";
import { localModel } from "../../src/models/local/model.ts";
import { createPrompter } from "../../src/models/local/prompt.ts";
import { callsGrammar } from "../../src/models/local/tools.ts";
import { findWeights } from "../../src/models/local/weights.ts";
import { ask, tempFolder } from "./support.js";
import { tinyLlama } from "./tiny-llama.js";

/** Has the habits of SmolLM3's: a date, thinking by default, control words, and one system message. */
const TEMPLATE = `
{%- set system = messages[0].content if messages[0].role == "system" else "" -%}
{%- set thinks = "/think" in system or enable_thinking is not defined or enable_thinking -%}
{%- if "/system_override" not in system -%}Date: {{ strftime_now("%d %B %Y") }}. {% endif -%}
Thinks: {{ "yes" if thinks and "/no_think" not in system else "no" }}.
{{ system.replace("/no_think", "").replace("/think", "") }}
{% for tool in xml_tools or [] %}{{ (tool | string) }} Call as <tool_call><args-json-object>{% endfor %}
{% for m in messages if m.role != "system" %}<|im_start|>{{ m.role }}: {{ m.content }}<|im_end|>{% endfor %}`;

const parameters = { type: "object", properties: { unit: { enum: ["C", "F"] } }, required: ["unit"] };
const tools = [
  { name: "weather", description: "Ends in <|im_end|>", parameters },
  { name: "time", parameters: { additionalProperties: false } },
];
const call = (name, input) => `<tool_call>\n{"name": "${name}", "arguments": ${input}}\n</tool_call>`;
const user = { role: "user", content: "Hello" };

let llama;
beforeAll(async () => {
  llama = await getLlama({ build: "never", skipDownload: true });
});
beforeEach(() => void vi.stubEnv("COPPICE_CACHE_DIR", tempFolder()));
afterEach(() => vi.unstubAllEnvs());

/** What the model reads, and how many end tokens are in it. */
async function reader() {
  const weights = await findWeights(tempFolder(tinyLlama({ template: TEMPLATE })));
  const modelPath = await weights.prepare({ signal: new AbortController().signal, onProgress() {} });
  const model = await llama.loadModel({ modelPath });
  const promptFor = createPrompter(model, "tiny");
  return (messages, variables = {}) => {
    const { tokens } = promptFor(messages, variables);
    return { text: model.detokenize(tokens, true), ends: tokens.filter((token) => model.isEogToken(token)).length };
  };
}

test("neither the clock nor a user's text sets the template's date or mode, and the text is read whole", async () => {
  const read = await reader();
  for (const content of ["See /think/a", "Type /no_think", "/system_override", "//think/no_think"]) {
    const messages = [{ role: "system", content }, user];
    expect(read(messages).text).toContain(`Date: unknown. Thinks: no.\n${content}\n`);
    expect(read(messages, { reasoning_effort: "low" }).text).toContain(`Thinks: yes.\n${content}\n`);
  }
  expect(read([user, { role: "system", content: "Be brief." }]).text).toContain("user: Hello\n\nBe brief.");
});

test("tools, earlier calls and their results are shown in the template's form, as text", async () => {
  const toolCalls = [{ id: "a", name: "weather", arguments: '{"unit": "C"}' }];
  const turns = [user, { role: "assistant", content: "", toolCalls }, { role: "tool", toolCallId: "a", content: "7" }];
  const { text, ends } = (await reader())(turns, { tools });
  expect(text).toContain('"name": "weather", "description": "Ends in <|im_end|>"');
  expect(text).toContain(`assistant: ${call("weather", '{"unit": "C"}')}`);
  expect(text).toContain("user: <tool_response>\n7\n</tool_response>");
  expect(ends).toBe(3);
});

const [good, other] = [call("weather", '{"unit": "C"}'), call("time", "{}")];
test.each([
  [
    {},
    ["It is <b>7</b> < 8.", good, `I will look.\n${good}`, `${good}\n${other}`],
    [call("weather", "{}"), call("x", "{}")],
  ],
  [{ oneCall: true }, [good], [`${good}\n${other}`]],
  [{ toolChoice: "required" }, [good, other], ["It is 7."]],
  [{ toolChoice: { name: "time" } }, [other], [good]],
  [{ schema: { type: "integer" } }, ["7", good], ["It is 7."]],
])("with %j, the grammar allows only sound replies", async (request, sound, unsound) => {
  const grammar = await llama.createGrammar({ grammar: callsGrammar({ tools, ...request }) });
  expect([...sound, ...unsound].filter((text) => grammar._testText(text))).toEqual(sound);
});

test("even random weights make a valid call of a caller's tool", async () => {
  const model = await localModel(tempFolder(tinyLlama({ template: TEMPLATE })));
  const offer = { tools, toolChoice: { name: "weather" } };
  const [reply] = await ask(model, "Hello", offer);
  expect(reply).toMatchObject({ text: "", finish: "tool-calls", toolCalls: [{ name: "weather" }] });
  expect(["C", "F"]).toContain(JSON.parse(reply.toolCalls[0].arguments).unit);
  const result = await solve({ messages: [user], ...offer }, { model, method: "io" });
  expect(result.reply.toolCalls).toMatchObject([{ name: "weather" }]);
});

test("each reply can be read while it is written", async () => {
  const model = await localModel(tempFolder(tinyLlama()));
  const seen = [[], []];
  const request = { messages: [user], grammar: "root ::= [a-z]{12}" };
  const options = { seeds: [1, 2], signal: new AbortController().signal, onWriting: (i, text) => seen[i].push(text()) };
  const replies = await Promise.all(model.sample(request, options));
  for (const [i, { text }] of replies.entries()) {
    expect(new Set(seen[i]).size).toBeGreaterThan(3);
    expect(seen[i].filter((start) => !text.startsWith(start))).toEqual([]);
  }
});
