import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { sameMath } from "../../src/answers/math/equal.ts";
import { readItems, readLabel, readPick, readRating } from "../../src/answers/reading/judgements.ts";
import { readCalls } from "../../src/answers/tool-calls/calls.ts";
import { jsonValues } from "../../src/answers/typed/json.ts";
import { answerType } from "../../src/answers/types.ts";
import { plainNumber } from "../../src/answers/values/quantity.ts";
import { comparer } from "../../src/answers/voting/compare.ts";
import { vote } from "../../src/answers/voting/vote.ts";
import { fuzz, mutated } from "../support/fuzz.js";

const FORMULAS =
  String.raw`\frac{\sqrt[3]{8}}{2\pi}; 1,250.5; 2\frac13; 0.1\overline{6}; (1+i)^{-2}; 5 \text{ square cm}; 52_8; 25\%
  90^\circ; \binom{9}{4}!; \log_2 8 + \sin^{-1} x; |x-1|^2; y = 2x+3; 3 < x \le 4; x \ne 0; 1 \pm \sqrt2; 3:4; 1.5e-3
  (-\infty,0) \cup [1,2]; \{1,\{2,3\}\}; \mathbb{R} \setminus \{1,2\}; \{x \mid x > 1\}; x=1, y=2; 3.14159; 2^{10}
  2\begin{pmatrix}1&2\\3&4\end{pmatrix}; \lfloor 7/2 \rfloor; f(x) = e^{x}; 2 million dollars; x = 1/3 ≈ 0.33`.split(
    /; |\n +/,
  );
const REPLIES = [
  "9 * 2 = 18\nAnswer: $1,818.50 (that is, 9 eggs)",
  "<think>Maybe 3.</think>So the answer is **3 1/2 million**.",
  String.raw`Thus \(x = 2\), and $\boxed{\frac{1}{2}}$ or \boxed{3 \times 10^{8}}`,
  "Final answer:\n\\[\n\\begin{aligned} x &= 4 \\end{aligned}\n\\]",
  "Option A is not right.\nAnswer: (B) Paris",
  "#### 1.234,5",
  "答案：４２",
  "Yes, it is positive. The capital of France is Paris.",
  '```json\n{"team": "billing", "refund": 5, "tags": ["a", {"b": null}]}\n```',
  "Here: {team: 'shipping', refund: 0, /* none */ tags: [],}",
  "1. First\n   more\n2. Second\nThe best is candidate 2. Score: 7/10",
];
const QUESTIONS = ["How many of 12 eggs?", "Which?\nA) Rome\nB) Paris", "Is it so?", "What is the capital of France?"];

const noise = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: "grapheme-ascii", maxLength: 60 }));
const formula = fc.oneof(mutated(FORMULAS), mutated(FORMULAS), noise);
const boxed = formula.map((text) => `Answer: \\boxed{${text}}`);
const reply = fc.oneof(mutated(REPLIES), mutated(REPLIES), boxed, noise);
const ticket = z.object({ team: z.enum(["billing", "shipping"]), refund: z.number(), tags: z.array(z.json()) });
const KINDS = Object.entries({
  ...Object.fromEntries(["auto", "number", "math", "choice", "text"].map((kind) => [kind, kind])),
  labels: ["positive", "very positive", "c++"],
  object: ticket,
  json: z.json(),
}).map(([name, spec]) => [name, answerType(spec)]);

test.each(KINDS)("%s: every reply gives an answer or a reason, and the answers can be voted on", (_, type) =>
  fuzz(
    fc.asyncProperty(fc.array(reply, { minLength: 1, maxLength: 4 }), mutated(QUESTIONS), async (replies, question) => {
      const readings = await Promise.all(replies.map((text) => type.read(text, question)));
      const answers = readings.filter((reading) => !reading.error).map(({ answer }) => answer);
      for (const answer of answers) expect(type.write(answer)).toMatch(/\S/);
      const { votes = [] } =
        (await vote(
          type,
          answers.map((answer) => ({ answer })),
          comparer(type, "", () => {}),
        )) ?? {};
      expect(votes.reduce((sum, { count }) => sum + count, 0)).toBe(answers.length);
    }),
    100,
  ),
);

test("a number that was read is plain, and is read again as itself", () => {
  const type = answerType("number");
  fuzz(
    fc.property(reply, (text) => {
      const { answer } = type.read(text);
      if (answer === undefined) return;
      expect(answer).toMatch(/^-?\d+(?:[./]\d+)?$/);
      expect(type.read(type.write(answer))).toEqual({ answer });
    }),
  );
});

test("a grouped amount of money is read exactly", () => {
  fuzz(
    fc.property(fc.bigInt(-(10n ** 30n), 10n ** 30n), (amount) => {
      expect(plainNumber(`$${amount.toLocaleString("en-US")}.00`)).toBe(String(amount));
    }),
  );
});

test("comparing maths is symmetric, and blind to spaces around a formula", () => {
  const pair = fc.constantFrom(...FORMULAS).chain((text) => fc.tuple(mutated([text]), mutated([text])));
  fuzz(
    fc.property(fc.oneof(pair, fc.tuple(formula, formula)), ([a, b]) => {
      expect(sameMath(a, b)).toBe(sameMath(b, a));
      if (/\d/.test(a)) expect(sameMath(a, ` ${a}`)).toBe(true);
    }),
    600,
  );
});

test("fractions are the same exactly when their cross products are", () => {
  const [top, bottom] = [fc.integer({ min: -12, max: 12 }), fc.integer({ min: 1, max: 12 })];
  fuzz(
    fc.property(top, bottom, top, bottom, (a, b, c, d) => {
      expect(sameMath(`\\frac{${a}}{${b}}`, `${c}/${d}`)).toBe(a * d === c * b);
    }),
  );
});

test("a judge's reply gives a verdict within its bounds, or none", () => {
  fuzz(
    fc.property(reply, (text) => {
      expect(Math.abs((readRating(text, 1, 9) ?? 5) - 5)).toBeLessThanOrEqual(4);
      expect([undefined, 0, 1, 2]).toContain(readPick(text, 3));
      expect([undefined, "yes", "no"]).toContain(readLabel(text, ["yes", "no"]));
      const items = readItems(text);
      expect(new Set(items).size).toBe(items.length);
    }),
  );
});

test("any JSON list is found again after prose", () => {
  fuzz(
    fc.property(fc.array(fc.jsonValue({ stringUnit: "binary" }), { maxLength: 3 }), (list) => {
      const text = JSON.stringify(list);
      expect(JSON.stringify(jsonValues(`Here it is: ${text}.`))).toBe(`[${text}]`);
    }),
  );
});

const offer = { tools: [{ name: "f", parameters: { type: "object", properties: { city: { type: "string" } } } }] };
const calling = (text) => readCalls([{ id: "1", name: "f", arguments: text }], offer);

test("a tool call's arguments are accepted whole, or refused with a reason", () => {
  fuzz(
    fc.property(mutated(['{"city": "Oslo", "more": {"a": [1, null]}}']), (text) => {
      const { answer, error } = calling(text);
      if (!error) expect(answer.$toolCalls).toEqual([{ name: "f", arguments: JSON.parse(text) }]);
    }),
  );
});

test("arguments that nest without end are the model's mistake, not the schema's", () => {
  expect(calling(`{"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}`).error).toContain("100 deep");
  expect(calling('{"city": "Oslo"}').error).toBeUndefined();
});

// At this size a search that takes quadratic time stalls the test.
const runaway = (piece) => piece.repeat(90_000 / piece.length);

test.each([".", "1", "#", "\\(", "[", "{a:", `answer: ${"a".repeat(9_000)} `])(
  "a reply that repeats one thing (%#) is read to its end",
  async (piece) => {
    const text = `Most ${runaway(piece)}x\nAnswer: 7`;
    for (const kind of ["auto", "number", "math", "text"]) expect(answerType(kind).read(text)).toEqual({ answer: "7" });
    expect(readRating(`${runaway(piece)}x\nScore: 7`, 0, 10)).toBe(7);
    expect(readPick(`Most ${runaway(piece)}x\nThe best is 2.`, 3)).toBe(1);
  },
);

test("an option too long for a pattern does not stop the others from being found", () => {
  const question = `Which?\nA) ${runaway("word ")}\nB) Paris`;
  expect(answerType("choice").read("Surely it must be Paris", question)).toEqual({ answer: "B" });
});

test("deep and huge formulas are compared without being worked out", () => {
  const list = (write) => Array.from({ length: 100 }, (_, at) => write(at)).join(", ");
  const nested = (open, close, depth) => `${open.repeat(depth)}2${close.repeat(depth)}`;
  for (const text of [
    nested("(", ")", 990),
    nested("\\sqrt", "", 1_900),
    nested("2^", "", 990),
    nested("|", "|", 990),
  ]) {
    expect(sameMath(text, "3")).toBe(false);
  }
  const [large, small] = [list((at) => `5^{${3_000 + at}}+\\pi`), list((at) => `3^{-${4_000 + at}}`)];
  expect(sameMath(large, small)).toBe(false);
});
