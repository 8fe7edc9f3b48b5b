import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { answerType } from "../../src/answers/types.ts";
import { solve } from "../../src/index.ts";
import { mockModel } from "../../src/testing.ts";

const read = (kind, reply, question) => answerType(kind).read(reply, question).answer;
const EGGS = "Janet has 16 eggs, eats 7 and sells the rest at $2 each. How much does she make in 1 day?";

describe.each(["auto", "number", "math"])("a number, as %s", (kind) => {
  test.each([
    ["thinking is skipped", "<think>Answer: 11? no</think>Answer: 13", "13"],
    ["thinking that was never opened is skipped", "could be 11</think>\nAnswer: 13", "13"],
    [
      "chatter round the answer is dropped",
      "Happy to help!\n**Final answer:** $2,450.00\nAsk if you want 3 more.",
      "2450",
    ],
    ["the last answer counts", "Answer: 8\nWait, one crate was missed.\nAnswer: 9", "9"],
    ["with no marker, the last sum is the answer", "She buys 5 more,\nso she has 4 + 5 = 9 pens left.", "9"],
    ["a concluding sentence gives the answer", "She sells 9 eggs.\nSo Janet makes $18 every day.", "18"],
    ["unclosed thinking", "<think>so far it is 11", undefined],
    ["a refusal", "I am not sure", undefined],
    ["units", "Answer: 18 dollars", "18"],
    ["hashes", "9 * 2 = 18\n#### 18", "18"],
    ["a box", "Thus \\[ \\boxed{1{,}250} \\]", "1250"],
    ["a box with a unit", "Answer: $\\boxed{18 \\text{ dollars}}$", "18"],
    ["a phrase", "So the answer is 18. That took 2 steps.", "18"],
    ["a correction in a phrase", "Answer: 8\nNo, I missed one. The answer is 9.", "9"],
    ["a supposition", "Answer: 9\nTell me if the answer is 10 in your book.", "9"],
    ["a check", "Answer: 9\nLet us check our answer: 9 + 1 = 10", "9"],
    ["a remark", "Answer: 18\nThe answer is based on 3 steps.", "18"],
    ["an explanation after", "Answer: She has a total of $18 left.\nExplanation:\nShe had 9.\nShe doubles 9.", "18"],
    ["an equals sign", "Answer = 18 Dollars", "18"],
    ["angle brackets", "Answer: <18>", "18"],
    ["the next line", "### Final Answer\n\n**-3.50**\n\nThat took 2 steps.", "-3.5"],
    ["tags", "<answer>42</answer>", "42"],
    ["Arabic digits", "Answer: ١٢٫٥", "12.5"],
    ["full-width signs", "答案：－４２", "-42"],
    ["a scale", "Answer: $1.5 million", "1500000"],
    ["a marker that opens the working", "Answer: First we count all 16 of the eggs.\n16 - 7 = 9\nSo 9 * 2 = 18", "18"],
  ])("%s", (_, reply, answer) => expect(read(kind, reply)).toBe(answer));

  test.each([
    ["Answer: She makes $18 in 1 day.", "18"],
    ["Answer: 18 (9 eggs at $2 each)", "18"],
    ["Answer: eighteen", "18"],
    ["She has 9 left. She earns $18 from them.", "18"],
    ["She sells 9 eggs.\nThat is all I can work out.", undefined],
    ["Bananas are yellow.", undefined],
  ])("to a numeric question, %j gives %s", (reply, answer) => expect(read(kind, reply, EGGS)).toBe(answer));
});

test.each([
  ["Answer: 9 * 2 = 18", "18"],
  ["Answer: \\frac{3}{4}", "0.75"],
  ["Answer: 2/6", "1/3"],
  ["Answer: 1.234,50 €", "1234.5"],
  ["Answer: 25%", "25"],
  ["Answer: 1, 2, 3", undefined],
  ["The area is 12 cm^2.", "12"],
  ["Answer: 2\\sqrt{3}", undefined],
  ["3 + 4 = 7\nAnswer: N", undefined],
  ["The code is AZ2A", undefined],
])("as a number, %j gives %s", (reply, answer) => expect(read("number", reply)).toBe(answer));

test("a box keeps its whole nested expression", () => {
  for (const kind of ["math", "auto"]) expect(read(kind, "\\boxed{\\frac{3}{\\sqrt{7}}}")).toBe("\\frac{3}{\\sqrt{7}}");
});

test.each([
  ["The roots are $\\boxed{1}$ and $\\boxed{-2}$.", "1, -2"],
  ["$\\boxed{\\frac12}$\nAnswer: it is 1 chance in 2", "\\frac12"],
  ["Answer:\n\\[\n x^2 + 1 \n\\]", "x^2 + 1"],
  ["Therefore the side is $2\\sqrt{3}$.", "2\\sqrt{3}"],
  ["\\boxed{2 ab}", "2 ab"],
  ["Answer: \\boxed{}", undefined],
  ["So we get \\boxed{\\frac{1}{", undefined],
])("as maths, %j gives %s", (reply, answer) => expect(read("math", reply)).toBe(answer));

describe("choices", () => {
  const question = "Which is a mammal?\nA) Shark\nB) Blue whale\nC) Trout";
  test.each([
    ["Answer: B", "B"],
    ["**Answer:** (b) Blue whale", "B"],
    ["A shark is a fish, so the answer is B.", "B"],
    ["\\boxed{\\text{B}}", "B"],
    ["Answer: A blue whale", "B"],
    ["B. Blue whale\nIt breathes air.", "B"],
    ["Only option B breathes air.", "B"],
    ["Answer: A or B", undefined],
    ["Answer: E", undefined],
    ["A) is a fish\nB) is big\nC) is a fish", undefined],
  ])("%j gives %s", (reply, answer) => expect(read("choice", reply, question)).toBe(answer));

  test("auto sees that a question has options", () => expect(read("auto", "Answer: blue whale", question)).toBe("B"));

  test("a label is spelled as the task spells it, and an error lists the labels", () => {
    const type = answerType(["SUPPORTS", "REFUTES", "NOT ENOUGH INFO"]);
    expect(type.read("It neither supports nor refutes.\nAnswer: not_enough_info.")).toEqual({
      answer: "NOT ENOUGH INFO",
    });
    expect(type.read("Answer: maybe").error).toContain('"REFUTES"');
  });
});

describe("with no task", () => {
  const auto = answerType("auto");

  test.each([
    ["$18", "18.00"],
    ["Answer: Paris.", "paris"],
    ["The capital of France is Paris.", "Answer: **Paris**"],
    ["Answer: Yes, it is.", "yes"],
    ["Answer: 3/4", "\\boxed{0.75}"],
    ['Here:\n```json\n{"a": 1, "b": [2]}\n```\nDone.', '{"b":[2],"a":1}'],
  ])("%j and %j are one vote", (a, b) => {
    const answers = [a, b].map((reply) => read("auto", reply, "What is the capital of France?"));
    expect(answers).not.toContain(undefined);
    expect(auto.same(...answers)).toBe(true);
    expect(answers.some(auto.isOpen)).toBe(false);
  });

  test.each([
    ["C++", "C#"],
    ["4 July", "4 March"],
    ["3 pm", "3 am"],
    ["2024-01-05", "2024-05-01"],
    ["listen", "silent"],
    ["-5", "5"],
    ["x+1", "x-1"],
    ["[1, 2]", "[2, 1]"],
    ["Apollo 11", "Apollo 13"],
    ["5!", "5"],
  ])("%j and %j are two votes", (a, b) => {
    expect(auto.same(read("auto", `Answer: ${a}`), read("auto", `Answer: ${b}`))).toBe(false);
  });

  test.each([
    ["The moon is pale,\nthe night is long,\nwe danced till 3", undefined],
    ["Roses are red\nSo are my 2 cats\nAnswer: a poem", "Write a poem about cats."],
    ["```python\nanswer: int = 4 + 5\n```", undefined],
    ["Rome weakened for 200 years.\nSo the western empire ended in 476.", "Why did Rome fall?"],
    ["The treaty was signed by all of the great powers in 1919.", undefined],
    ["Caching helps.\nAnswer: Keep the results of slow calls close to where they are needed again.", "Why cache?"],
  ])("%j is kept whole", (reply, question) => {
    expect(read("auto", reply, question)).toBe(reply);
    expect(auto.isOpen(reply)).toBe(true);
  });

  test("a yes or no is found at the start of an explanation", () => {
    expect(read("auto", "No, it is not. It has 7 as a factor.", "Is 91 prime?")).toBe("no");
  });
});

test.each([
  ["auto", "\\frac{1}{3}"],
  ["auto", "New York"],
  ["number", "-0.5"],
  ["math", "(1, 2]"],
  ["choice", "C"],
  ["text", "Washington, D.C."],
  [["a b", "b"], "a b"],
])("%s reads back the %s that it writes", (kind, answer) => {
  expect(read(kind, `Some working, in 3 steps.\n${answerType(kind).write(answer)}`)).toBe(answer);
});

test("any reply gives an answer or an error", () => {
  const pieces = [
    "Answer:",
    "the answer is",
    "\\boxed{",
    "}",
    "{",
    "[",
    '"',
    "$",
    "**",
    "```",
    "\n",
    " ",
    "1",
    "/0",
    ",",
    "e9",
    ".",
    "A",
    "=",
    "-",
    "٣",
  ];
  const reply = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
  const kind = fc.constantFrom("auto", "number", "math", "choice", "text");
  const property = fc.property(kind, reply, (name, text) => {
    const reading = answerType(name).read(text);
    return (reading.answer ?? reading.error).length > 0;
  });
  fc.assert(property, { numRuns: 2000, seed: 1 });
});

test("a bad spec says what to give", () => {
  expect(() => answerType("numbr")).toThrow('Did you mean "number"?');
  expect(() => answerType([])).toThrow("one or more labels");
  expect(() => answerType({ type: "object" })).toThrow("Standard Schema");
});

test.each([
  ["Which team do I tell?", "The security team\n\nAnswer:", "The security team"],
  ["What does the allowance come to for 4 days?", "Answer: The allowance for a 4-day trip is 180 dollars.", "180"],
])("with no task, %j reads %j", async (question, reply, answer) => {
  expect(await solve(question, { method: "cot", model: mockModel(reply) })).toMatchObject({ answer });
});

const BOXES = "How many boxes are left?";

test.each([
  "Answer: thirty-six boxes",
  "Answer: 3 dozen",
  "Answer: about 36",
  "Answer: 36, not 40",
  "Answer: 36. Let me know if you need more help!",
  "Answer: \\boxed{36} boxes",
  "Answer - 36",
  "There are 36 boxes left.",
  "Each shelf had 20, so 2 * 20 - 4 = 36 are left.",
  "La respuesta es 36.",
  "答案是36",
  '```json\n{"reasoning": "He said "40" less 4", "answer": "36"}\n```',
  "Answer: 36</s>",
  "Answer: 36<｜end▁of▁sentence｜>",
  "Answer: 36<|im_end|>\n<|im_start|>user\nAnd 2 + 2?<|im_end|>\nAnswer: 4",
  "<|channel|>analysis<|message|>Answer: 3<|end|><|start|>assistant<|channel|>final<|message|>Answer: 36",
  "Answer: 36\n\nQ: What is 2 + 2?\nA: 4",
])("%j is 36, with no follow-up", (reply) => {
  for (const kind of ["auto", "number", "math"]) expect(read(kind, reply, BOXES)).toBe("36");
});

test.each([
  ...[
    "up to 36",
    "36 at most",
    "36 (at least)",
    "≥ 36",
    "\\boxed{\\ge 36}",
    "at least \\boxed{36}",
    "\\boxed{36} million",
  ],
  ...[
    "30-36",
    "from 30 to 36 boxes",
    "not 36",
    "36 (or maybe 37)",
    "36. Or maybe 37.",
    "maybe 36",
    "half of 36",
    "36k",
  ],
  ...["36 squared", "36 Millionen", "mindestens 36", "36 oder mehr", "36個以上", "36 and a quarter", "36 out of 40"],
])("the answer %j is not 36", (said) => {
  for (const type of ["auto", "number", "math"].map(answerType)) {
    const { answer = "none" } = type.read(`Answer: ${said}`, BOXES);
    expect(type.same(answer, "36", BOXES)).toBe(false);
  }
});

test.each([
  ["What is the least number of buses?", "He needs at least 5 buses.", "5"],
  ["How many dozen eggs?", "Answer: 7 dozen", "7"],
  ["Wie viele Schrauben?", "Antwort: 1.250", undefined],
])("the question %j settles what %j means", (question, reply, answer) => {
  expect(read("number", reply, question)).toBe(answer);
});

test.each([
  ["Answer: billing (the card was charged twice)", "billing"],
  ["This is a billing issue.", "billing"],
  ['{"label": "billing"}', "billing"],
  ["Answer: billing address change", undefined],
  ["Answer: billing/shipping", undefined],
  ["Answer: other (closest is billing)", undefined],
  ["This is not about billing.", undefined],
])("as a label, %j gives %s", (reply, answer) => expect(read(["billing", "shipping"], reply)).toBe(answer));

test("an accent does not end a word", () => {
  expect(read("number", "Cuestan 7,5 y son 2, así que pagas quince euros.", "¿Cuánto pago?")).toBeUndefined();
});

test("with no task, working in brackets is left out only when it comes to the same number", () => {
  expect(read("auto", "Answer: 180 (45 * 4)", "What does it come to?")).toBe("180");
  expect(read("auto", "Answer: 2 (3 + 4)", "Simplify it.")).toBe("2 (3 + 4)");
});
