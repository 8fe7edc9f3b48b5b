import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CoppiceError } from "../../src/index.ts";
import { flagArithmetic } from "../../src/tasks/arithmetic-rule.ts";
import { evaluate } from "../../src/tasks/game24/arithmetic.ts";
import { crossword, game24, intersection, keywords, merge, sorting, writing } from "../../src/tasks/index.ts";
import { documentsIn, withDocuments } from "../../src/tasks/merge/documents.ts";
import { KINDS } from "../contract/kinds.js";
import { fuzz, mutated } from "../support/fuzz.js";

const near = (...examples) => fc.oneof(fc.string({ unit: "binary" }), mutated(examples), mutated(examples));

const runOn = (lead, piece, length) => `${lead}${piece.repeat(length / piece.length)}x]`;
const LONG = [" ", "\n", "1", "(", "[", '"', "Answer: "].map((piece) => runOn("[", piece, 20_000));
/** The worst text for each task's patterns. A reader that is not linear hangs on it. */
const WORST = {
  sorting: ["[", "1"],
  writing: ["Passage", "*"],
  merge: ["", "<doc1>"],
  crossword: ["", "h1. a: "],
};

function isAccepted(task, question) {
  try {
    task.validate(question);
    return true;
  } catch (error) {
    if (error instanceof CoppiceError && error.code === "input") return false;
    throw error;
  }
}

function expectVerdict(task, answer, question) {
  const { pass, score = Number(pass) } = task.check?.(answer, question) ?? { pass: true };
  expect(score >= 0 && score <= 1).toBe(true);
}

describe.each([game24, crossword, writing, sorting, intersection, keywords, merge])("$name", (task) => {
  const { question, says, answer } = KINDS[task.name];

  test("a question is refused as bad input, or can be checked and given a graph", () =>
    fuzz(
      fc.property(near(question), (text) => {
        if (!isAccepted(task, text)) return;
        expectVerdict(task, answer, text);
        const graph = task.graph?.build(text, { paper: false, split: "code", load: 0 });
        expect(graph?.operations.length).not.toBe(0);
      }),
      150,
    ));

  test("a reply gives a reason, or an answer that can be checked and that reads back as it is written", () =>
    fuzz(
      fc.asyncProperty(near(says), async (text) => {
        const reading = await task.answer.read(text, question);
        if ("error" in reading) return void expect(reading.error).toMatch(/\w/);
        expectVerdict(task, reading.answer, question);
        // Prose may itself hold what looks like a heading.
        if (task.answer.isOpen?.(reading.answer)) return;
        expect(await task.answer.read(task.answer.write(reading.answer), question)).toEqual(reading);
      }),
      150,
    ));

  test("texts that run on are read", async () => {
    const worst = WORST[task.name] ? [runOn(...WORST[task.name], 1_500_000)] : [];
    for (const text of [...LONG, ...worst]) {
      expect(isAccepted(task, text)).toBeTypeOf("boolean");
      expect(Object.keys(await task.answer.read(text, question))).toHaveLength(1);
      expect(task.tree.read?.(text, { question, steps: [] }) ?? []).toBeInstanceOf(Array);
    }
  });
});

test("a move of the Game of 24 is refused with a reason, or written in a form that stands, as its repair is", () =>
  fuzz(
    fc.property(near("8 / 3 = 2.67 (left: 0 2.67 5)", "Step 1: (5) - 8 = -3", "8 ÷ 0 = 0", "3 x 5 = 16"), (line) => {
      const path = { question: "0 3 5 8", steps: [] };
      const { step, error } = game24.tree.move(line, path);
      const fault = game24.repair(line, path);
      expect(fault?.cause).toBe(error);
      const legal = step ?? fault.repaired;
      if (legal) expect(game24.tree.move(legal, path)).toEqual({ step: legal });
      // Under verify=false the line is taken as it is.
      const unverified = { ...path, steps: [line] };
      expect(game24.tree.key(unverified)).toBeTypeOf("string");
      expect(game24.tree.finish(unverified)).toBeUndefined();
    }),
  ));

test("arithmetic agrees with the tree that it was written from", () => {
  const SIGNS = { "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b };
  const { term } = fc.letrec((tie) => ({
    term: fc.oneof(
      { maxDepth: 4 },
      fc.nat(99).map((number) => ({ text: `${number}`, value: BigInt(number) })),
      fc
        .tuple(tie("term"), fc.constantFrom(...Object.keys(SIGNS)), tie("term"))
        .map(([a, sign, b]) => ({ text: `(${a.text} ${sign} ${b.text})`, value: SIGNS[sign](a.value, b.value) })),
    ),
  }));
  fuzz(fc.property(term, ({ text, value }) => evaluate(`${text} / 7 * 7`).value.toFraction() === `${value}`));
  expect(game24.check(`${"(".repeat(100_000)}1`, "1 2 3 4").feedback).toContain("longer than");
});

test("a crossword's guesses are all well-formed moves", () =>
  fuzz(
    fc.property(near("h1. heart (certain)\n**v2.** A glowing coal: EMBER (low, I think)"), (text) => {
      const path = { question: KINDS.crossword.question, steps: [] };
      for (const { step } of crossword.tree.read(text, path)) expect(crossword.tree.move(step, path)).toBe(true);
    }),
  ));

test("tagged documents are those between an opening tag and the next of its closing tags", () => {
  const piece = fc.constantFrom("<doc1>", "</doc1>", "<DOC2>", "</doc2>", "<doc>", "a", "b ");
  const TAGGED = /<(doc\d*)>(.*?)<\/\1>/gi;
  fuzz(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const text = `<doc8>x</doc8><doc9>y</doc9>${pieces.join("")}`;
      expect(documentsIn(text)).toEqual([...text.matchAll(TAGGED)].map((match) => match[2].trim()).filter(Boolean));
      expect(withDocuments(text, [])).toBe(text.replace(TAGGED, "").trim());
    }),
  );
});

test("repaired arithmetic has no fault left", () =>
  fuzz(
    fc.property(
      near(
        "She has 6 * 14 = 82 seats.\nSo 82 - 19 = 63.\nAnswer: 63",
        "$1,200 \\times 1.5 = $1,700.00",
        "4 / (2 - 2) = 1",
      ),
      (text) => {
        const where = { question: "How many?" };
        const fault = flagArithmetic(text, where);
        if (fault) expect(fault.cause).toMatch(/, not |divides by zero/);
        expect(fault?.repaired).toBeUndefined();
      },
    ),
  ));
