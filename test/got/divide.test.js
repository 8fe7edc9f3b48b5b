import { expect, test } from "vitest";
import { z } from "zod";
import { CoppiceError } from "../../src/core/errors.ts";
import { estimatePrompt } from "../../src/core/tokens.ts";
import { defineTask, solve } from "../../src/index.ts";
import { splitText, UNITS } from "../../src/methods/got/split.ts";
import { mockModel } from "../../src/testing.ts";

const CONTEXT = 2048;
const QUESTION = "Which crates were marked?";
const FILLER = "The tide came in and the gulls went quiet over the harbour wall. ".repeat(6);
const paragraphs = (count) =>
  Array.from({ length: count }, (_, i) => `${FILLER}Crate K${i} was marked. ${FILLER}`.trim());
const crates = (text) => [...new Set(text.match(/\bK\d+\b/g))];
const isFinal = (prompt) => prompt.includes("stand for the whole input");

/** Passes on every crate that it is shown, with `padding` characters of its own. */
const reader =
  (padding = 0) =>
  ({ prompt }) => {
    const seen = crates(
      /One part of a long input:([\s\S]*)\(End of the part/.exec(prompt)?.[1] ??
        prompt.slice(prompt.indexOf("Notes on")),
    );
    if (isFinal(prompt)) return `Answer: ${seen.length}`;
    return `${seen.join(" ") || "None."} ${FILLER.repeat(99).slice(0, padding)}`;
  };

async function run(input, reply, options) {
  const model = mockModel(reply, { contextTokens: CONTEXT });
  const result = await solve(input, { method: "got", model, seed: 1, ...options });
  for (const { request } of model.calls) expect(estimatePrompt(request)).toBeLessThan(CONTEXT * 0.8);
  return { ...result, calls: model.calls };
}

test.each([
  ["before", (text) => `${QUESTION}\n\n${text}`],
  ["after", (text) => `${text}\n\n${QUESTION}\n\nThanks!`],
  ["on the same line as", (text) => `${text.replaceAll("\n", " ")} ${QUESTION}`],
  [
    "in a later turn than",
    (text) => [
      { role: "user", content: text },
      { role: "assistant", content: "Got it." },
      { role: "user", content: QUESTION },
    ],
  ],
  [
    "after a system message with",
    (text) => [
      { role: "system", content: text },
      { role: "user", content: QUESTION },
    ],
  ],
  ["after many turns of", (text) => [...text.split("\n\n"), QUESTION].map((content) => ({ role: "user", content }))],
])("a question %s a long document reaches every part", async (_, pose) => {
  const result = await run(pose(paragraphs(60).join("\n\n")), reader());
  expect(result).toMatchObject({ status: "answered", answer: "60", warnings: [] });
  expect(result.calls.length).toBeGreaterThan(10);
  for (const { request } of result.calls) expect(JSON.stringify(request.messages)).toContain(QUESTION);
});

test("a request that no rule recognises still reaches every part", async () => {
  const { calls } = await run([...paragraphs(20), "Compte les caisses."].join("\n\n"), reader());
  for (const { prompt } of calls) expect(prompt).toContain("Compte les caisses.");
});

test("merges are levelled until the notes fit", async () => {
  const result = await run([QUESTION, ...paragraphs(120)].join("\n\n"), reader(800));
  expect(result).toMatchObject({ answer: "120", warnings: [] });
  expect(result.graph.thoughts.map(({ step }) => step)).toContain("merge 2");
});

test("a model that never shortens its notes ends with a warning, and overflows nothing", async () => {
  const result = await run([QUESTION, ...paragraphs(20)].join("\n\n"), reader(9000));
  expect(result.warnings.join()).toMatch(/did not shorten its notes/);
});

test("a part is tried three times, and then reported as lost", async () => {
  const result = await run([QUESTION, ...paragraphs(20)].join("\n\n"), (call) => {
    if (/One part of[\s\S]*K9 [\s\S]*End of the part/.test(call.prompt)) throw new CoppiceError("provider", "Down.");
    return reader()(call);
  });
  expect(result.deadEnds.lost).toBe(3);
  expect(result.reason).toMatch(/1 of them gave no result/);
  expect(result.warnings).toEqual([result.reason]);
  expect(result.calls.at(-1).prompt).toContain("1 of the parts could not be read");
});

test("notes on some parts are not passed off as an answer when the budget ends", async () => {
  const result = await run([QUESTION, ...paragraphs(20)].join("\n\n"), reader(), { budget: { calls: 2 } });
  expect(result).toMatchObject({ status: "stopped", answer: null });
});

test("a split and an instruction are enough", async () => {
  const task = defineTask({ instructions: "Count the crates.", graph: { split: (text) => text.split(";") } });
  const result = await run("K1;K2;K3 and K4", reader(), { task });
  expect(result).toMatchObject({ answer: "4", reason: "The input was divided into 3 parts.", usage: { calls: 5 } });
  for (const { request } of result.calls) expect(request.messages[0].content).toMatch(/^Count the crates\./);
});

test("typed answers of the parts are merged in code, and nothing is counted twice", async () => {
  const task = defineTask({
    answer: z.array(z.string()),
    graph: { split: "paragraphs", merge: (parts) => parts.flat() },
  });
  const result = await run(paragraphs(20).join("\n\n"), ({ prompt }) => JSON.stringify(crates(prompt)), { task });
  expect(result.answer).toEqual(crates(paragraphs(20).join(" ")));
});

test("the answer is refined until it passes the check, which sees the real question", async () => {
  const check = (answer, question) => ({ pass: Number(answer) === crates(question).length, feedback: "Count again." });
  const reply = (call) =>
    isFinal(call.prompt) && !call.prompt.includes("Count again.") ? "Answer: 1" : reader()(call);
  const result = await run(paragraphs(8).join("\n\n"), reply, {
    task: defineTask({ check }),
    method: "got(split=paragraphs,pieceTokens=300)",
  });
  expect(result).toMatchObject({ answer: "8", usage: { calls: 10 } });
});

test("instructions that fill the context are refused before any call", async () => {
  const result = await run("Hello there.", "", { task: defineTask({ instructions: FILLER.repeat(30) }) });
  expect(result).toMatchObject({ error: "context", calls: [] });
});

test.each(UNITS)("splitting by %s loses nothing, even with no place to cut", (unit) => {
  for (const text of [paragraphs(5).join("\r\n\r\n"), "木🌳".repeat(500), "x".repeat(3000)]) {
    const pieces = splitText(text, unit, 100);
    expect(pieces.join("")).toBe(text);
    expect(pieces.every((piece) => piece.isWellFormed() && piece.length <= 350)).toBe(true);
  }
});

test("notes that found nothing are pruned, and never reach the answer", async () => {
  const model = mockModel(({ prompt }) => {
    if (isFinal(prompt)) return "Answer: Ada";
    return prompt.includes("Ada keeps the key") ? "Ada has the key." : "Nothing relevant.";
  });
  const filler = Array.from({ length: 12 }, (_, i) => `Day ${i} was quiet, and it rained until the evening.`);
  const input = [...filler, "Ada keeps the key.", ...filler, "Who has the key?"].join("\n\n");
  const { answer, graph } = await solve(input, { model, method: "got(pieceTokens=60,refinements=0)" });
  expect([answer, model.calls.at(-1).prompt.match(/Notes on/g).length]).toEqual(["Ada", 1]);
  expect(graph.pruned).toHaveLength(model.calls.length - 2);
});

test("quoted notes keep only what the input says", async () => {
  const model = mockModel(({ prompt }) => (isFinal(prompt) ? "Answer: Ada" : 'Bob has it.\n"Ada keeps the key."'));
  const filler = Array.from({ length: 12 }, (_, i) => `Day ${i} was "quiet", and it rained until the evening.`);
  const input = [...filler, "It was May. Ada keeps the key.", ...filler, "Who has the key?"].join("\n\n");
  await solve(input, { model, method: "got(pieceTokens=60,quote=true,refinements=0)" });
  expect(model.calls.at(-1).prompt.match(/Notes on.*\n.*\n.*/g)).toEqual([
    expect.stringMatching(/:\nAda keeps the key.\n$/),
  ]);
  expect(model.calls[0].request.grammar).toContain(String.raw`"Day 0 was \"quiet\", and`);
});

const partIn = ({ prompt }) => /One part of a long input:([\s\S]*)\(End of the part/.exec(prompt)?.[1] ?? "";
const LONG = `${paragraphs(30).join("\n\n")}\n\n${QUESTION}`;

test("a small model's note that its piece does not bear out gives way to a quotation", async () => {
  const result = await run(LONG, (call) => {
    if (isFinal(call.prompt)) return "Answer: done";
    if (!partIn(call).includes("K7 ")) return "Nothing relevant.";
    return call.prompt.includes("word for word") ? "Crate K7 was marked." : "It was high tide.\nThe mark is by Jones.";
  });
  const { prompt } = result.calls.find((call) => isFinal(call.prompt));
  expect(prompt).toContain("It was high tide.\nCrate K7 was marked.");
  expect(prompt).not.toContain("Jones");
  expect(result.calls.filter((call) => call.prompt.includes("word for word"))).toHaveLength(1);
});

const ALL = Array.from({ length: 30 }, (_, i) => `K${i}`);

test.each([
  ["a list", z.array(z.string()), "collect", (seen) => JSON.stringify([...seen, "K0"]), expect.arrayContaining(ALL)],
  ["a number", "number", "add", (seen) => `Answer: ${seen.length}`, "30"],
  ["counts", z.record(z.string(), z.int()), "add", (seen) => JSON.stringify({ crates: seen.length }), { crates: 30 }],
  [
    "an object of lists",
    z.object({ names: z.array(z.string()) }),
    "collect",
    (seen) => JSON.stringify({ names: seen }),
    { names: ALL },
  ],
])("%s is merged in code", async (_, type, way, write, answer) => {
  const reply = (call) => (call.request.grammar?.includes("Merge: ") ? `Merge: ${way}` : write(crates(partIn(call))));
  const result = await run(LONG, reply, { task: defineTask({ answer: type }) });
  expect(result.answer).toEqual(answer);
  if (Array.isArray(result.answer)) expect(result.answer).toHaveLength(30);
  expect(result.calls.filter((call) => isFinal(call.prompt))).toEqual([]);
});

test("a number beside a list that is collected is never added up", async () => {
  const answer = { names: ["K1"], year: 1931 };
  const reply = (call) => (call.request.grammar?.includes("Merge: ") ? "Merge: collect" : JSON.stringify(answer));
  const task = defineTask({ answer: z.object({ names: z.array(z.string()), year: z.int() }) });
  expect((await run(LONG, reply, { task })).answer).toEqual(answer);
});

test("a number that is one stated fact is never added up", async () => {
  const reply = (call) => (call.request.grammar?.includes("Merge: ") ? "Merge: other" : "Answer: 1");
  expect((await run(LONG, reply, { task: defineTask({ answer: "number" }) })).answer).toBe("1");
});

test("a total that lacks a part is no answer", async () => {
  const count = (call) => (partIn(call).includes("K7 ") ? "" : "Answer: 1");
  const reply = (call) => (call.request.grammar?.includes("Merge: ") ? "Merge: add" : count(call));
  const result = await run(LONG, reply, { task: defineTask({ answer: "number" }) });
  expect(result).toMatchObject({ status: "no-answer", warnings: [expect.stringContaining("gave no result")] });
});
