import { describe, expect, test } from "vitest";
import { solve } from "../../src/config/solve.ts";
import { openDataset } from "../../src/data/dataset.ts";
import { crosswordBenchmark } from "../../src/eval/benchmarks/crossword.ts";
import { writingBenchmark } from "../../src/eval/benchmarks/writing.ts";
import { mockModel } from "../../src/models/mock.ts";
import { crossword } from "../../src/tasks/crossword/index.ts";
import { writing } from "../../src/tasks/writing.ts";
import { dataPath, dataTest } from "../support/shared.js";
import { inRun } from "./support.js";

const GRID = "HEART EMBER ABUSE RESIN TREND";
const FIVE_CLUES = ["A pump", "A coal", "To misuse", "Pine sap", "A fashion"];
const CLUES = [...FIVE_CLUES, ...FIVE_CLUES].join("\n");
const SENTENCES = "It rained. Dr. Lee didn’t mind. The bus left. We walked!";
const PASSAGE =
  "Clouds came. It rained.\n\nAll ran. *Dr. Lee didn't mind.*\n\nToo slow. The bus left.\n\nSo be it. We walked!";

async function rowsOf(name, options) {
  const rows = [];
  for await (const row of (await openDataset(dataPath(name), options)).rows()) rows.push(row);
  return rows;
}

describe.each([
  ["game24", "4 5 6 10", "Answer: 4*5+10-6 = 24", "4 * 5 + 10 - 6", ["4 5 6", "4 5 6 ten", "1.5 2 3 4"]],
  ["crossword", CLUES, `Answer: ${GRID.toLowerCase()}`, GRID, ["A pump", "h1. A pump\n".repeat(10)]],
  ["writing", SENTENCES, `Plan:\nRain.\n\n**Passage:**\n${PASSAGE}`, PASSAGE, ["Write me a story.", "Go. ".repeat(11)]],
])("%s", (task, question, reply, answer, malformed) => {
  test.each(["io", "cot", "self-consistency", "best-of", "tot(step=refine,depth=1)"])(
    "runs under %s",
    async (method) => {
      const model = mockModel(({ prompt }) => (prompt.includes("proposed reply") ? "Score: 10" : reply));
      expect(await solve(question, { task, method, model })).toMatchObject({ status: "answered", answer });
    },
  );

  test.each(malformed)("refuses malformed question %# before any call", async (bad) => {
    const model = mockModel(reply);
    await expect(solve(bad, { task, method: "tot", model })).rejects.toMatchObject({ code: "input" });
    expect(model.calls).toEqual([]);
  });
});

describe("crossword", () => {
  /** Is surest of a wrong first word, and knows a wrong pattern when it sees one. */
  const solver = () =>
    mockModel(({ prompt }) => {
      const [, clue, letters] = /^Clue: (.*)\nLetters: (.*)/.exec(prompt) ?? [];
      const words = GRID.split(" ");
      if (!clue) return `h1. valve (certain)\n${words.map((word, i) => `h${i + 1}. ${word} (high)`).join("\n")}`;
      const pattern = new RegExp(letters.replaceAll(" ", "").replaceAll("_", "."));
      return letters === "V A L V E" || pattern.test(words[FIVE_CLUES.indexOf(clue)]) ? "sure" : "impossible";
    });

  test("the search backs out of a wrong word, and stops on a full board", async () => {
    const result = await solve(CLUES, { task: "crossword", method: "tot", model: solver() });
    expect(result).toMatchObject({ status: "answered", answer: GRID });
    const wrong = result.graph.thoughts.filter(({ value }) => value.steps?.join() === "h1. valve");
    expect(result.graph.pruned).toEqual(expect.arrayContaining(wrong.map(({ id }) => id)));
    expect(result.graph.thoughts.some(({ value }) => value.steps?.join() === "h1. valve,h2. ember")).toBe(true);
  });

  test("the budget leaves a part of the board", async () => {
    const result = await solve(CLUES, { task: "crossword", method: "tot", model: solver(), budget: { calls: 14 } });
    expect(result.status).toBe("stopped");
    expect(result.answer).toMatch(/^[A-Z]{5} .*_/);
  });

  test.each([
    "Output:\nH E A R T\nE M B E R\nA B U S E\nR E S I N\nT R E N D\nDone!",
    "h1. HEART\nh2. EMBER\nh3. ABUSE\nh4. RESIN\nh5. TREND\nv1. WRONG",
    "**Answer:** heart, ember, abuse, resin, trend.",
    GRID,
  ])("reads %j", (reply) => {
    expect(crossword.answer.read(reply)).toEqual({ answer: GRID });
  });

  test("a row may be empty", () => {
    expect(crossword.answer.read("HEART\n_____\nABUSE\nRESIN\n_ _ _ _ _").answer).toBe("HEART _____ ABUSE RESIN _____");
  });

  test("a refusal is no grid, and no answer scores nothing", () => {
    expect(crossword.answer.read("I cannot solve this one")).toHaveProperty("error");
    const grade = (answer) => crosswordBenchmark.grade({ label: GRID, answer });
    expect(grade(null)).toEqual({ correct: false, metrics: { letters: 0, words: 0 } });
    expect(grade(GRID.replace("H", "_"))).toEqual({ correct: false, metrics: { letters: 24 / 25, words: 0.8 } });
  });

  dataTest("the published games load, with their letters only in the label", async () => {
    const rows = await rowsOf("crosswords/mini0505.json", { labelled: true, formats: crosswordBenchmark.formats });
    expect(rows).toHaveLength(156);
    for (const { question, label, fields } of rows) {
      expect(crossword.validate(question)).toEqual(fields[0].map((clue) => clue.replace(/\s+/g, " ").trim()));
      expect(label.replaceAll(" ", "")).toBe(fields[1].join(""));
    }
  });
});

describe("writing", () => {
  test("the search makes the paper's 20 calls, and the check overrules the vote", async () => {
    let passages = 0;
    const model = mockModel(({ prompt, seed }) => {
      if (prompt.includes('"Best:"')) return "Best: 2";
      if (prompt.includes("Do not write it yet")) return `Plan ${seed}\nPassage:\nToo soon.`;
      return passages++ === 3 ? PASSAGE : `Draft ${seed}. It rained.`;
    });
    const result = await solve(SENTENCES, { task: "writing", method: "tot", model });
    expect(result).toMatchObject({ answer: PASSAGE, usage: { calls: 20 } });
    expect(model.calls[10].prompt).toContain(`Plan ${model.calls[1].seed}\n\nWrite`);
  });

  test("the check and the grade name a missed ending", () => {
    const answer = PASSAGE.replace("The bus left.", "The bus left. Oh.");
    expect(writing.check(answer, SENTENCES)).toEqual({
      score: 0.8,
      feedback: "Paragraph 3 must end with: The bus left.",
    });
    expect(writingBenchmark.grade({ question: SENTENCES, answer })).toEqual({
      correct: false,
      metrics: { endings: 0.75 },
    });
    expect(writingBenchmark.grade({ question: SENTENCES, answer: PASSAGE }).correct).toBe(true);
  });

  test("coherence is the mean of the five marks that can be read", async () => {
    const marks = ["Score: 6", "Score: 7", "No idea.", "Score: 9", "Score: 10"];
    const model = mockModel(() => marks.shift());
    expect(await inRun((cx, problem) => writingBenchmark.judge(cx, problem, PASSAGE), model)).toEqual({ coherence: 8 });
  });

  dataTest("the published inputs load", async () => {
    const rows = await rowsOf("writing/inputs.txt", { labelled: false });
    const counts = rows.map(({ question }) => writing.validate(question).length);
    expect(counts).toHaveLength(100);
    // Five inputs hold a fragment with no full stop, which runs into the next sentence.
    expect(counts.filter((count) => count === 4)).toHaveLength(95);
  });
});
