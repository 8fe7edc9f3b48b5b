// Every kind of task, with a question, the right answer, and what a model that knows it says.
// `own` replies to the task's own prompts. `actions` are an agent's. `offers` says what there is to act with.
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { z } from "zod";
import { defineTask, defineTool } from "../../src/index.ts";
import { fever, hotpotqa, webshop } from "../../src/tasks/index.ts";
import { DELIVER, FETCH, HEAT, kitchen } from "../alfworld/kitchen.js";
import { counter, DOCUMENTS, intersector, sorter } from "../got/support.js";
import { corridor } from "../react/support.js";

const corpus = fileURLToPath(new URL("pages.jsonl", import.meta.url));
const LEGS = { question: "How many legs have 3 cats?", says: "Each has 4.\nAnswer: 12", answer: "12" };
const when = (pattern, reply) => (call) => (pattern.test(call.prompt) ? reply(call) : undefined);

/** A tool's `context` is the list in which its calls are noted. */
const withTool = (readOnly) => ({
  ...LEGS,
  task: defineTask({
    tools: [
      defineTool({
        name: "legs",
        description: "Counts the legs of cats.",
        input: z.object({ cats: z.number() }),
        readOnly,
        run({ cats }, { context }) {
          context.push(cats);
          return 4 * cats;
        },
      }),
    ],
  }),
  actions: [{ name: "legs", arguments: '{"cats": 3}' }],
});

const MOVES = { "1 2 3 4": "1 * 2 = 2", "2 3 4": "2 * 3 = 6", "4 6": "4 * 6 = 24" };
const ROWS = ["HEART", "EMBER", "ABUSE", "RESIN", "TREND"];
const CLUES = ["An organ", "A glowing coal", "To mistreat", "Pine sap", "A fashion"];
const PASSAGE = "Clouds came. It rained.\n\nWe were wet. We went home.";
const LIST = Array.from({ length: 20 }, (_, i) => (i * 7) % 20);
const SORTED = LIST.toSorted((a, b) => a - b);
const MERGED = "Keep it secret, and return all copies. Dutch law applies.";

export const KINDS = {
  general: { ...LEGS, task: "general" },
  number: { ...LEGS, task: defineTask({ answer: "number" }), says: "Answer: 1,200 legs", answer: "1200" },
  math: { task: "math", question: "Halve $\\sqrt{8}$.", says: "So $\\boxed{\\sqrt{2}}$.", answer: "\\sqrt{2}" },
  choice: { task: "choice", question: "Which purrs?\nA) A dog\nB) A cat", says: "Answer: B", answer: "B" },
  label: { task: defineTask({ answer: ["spam", "ham"] }), question: "Win now!", says: "Answer: spam", answer: "spam" },
  text: { task: defineTask({ answer: "text" }), question: "Peru's capital?", says: "Answer: Lima", answer: "Lima" },
  prose: {
    task: "general",
    question: "Write a short poem about a wood.",
    says: ({ seed }) =>
      `The hazel springs again from the stool,\nand ${seed} rooks come over the wood,\nwhile the axe rests.`,
    answer: expect.stringMatching(/^The hazel springs.*axe rests\.$/s),
  },
  schema: {
    task: defineTask({ answer: z.object({ team: z.enum(["billing", "shipping"]), refund: z.number() }) }),
    question: "I was charged 12 dollars twice.",
    says: '{"team": "billing", "refund": 12}',
    answer: { team: "billing", refund: 12 },
  },
  check: { ...LEGS, task: defineTask({ answer: "number", check: (answer) => answer % 4 === 0 }) },
  "tree hints": {
    ...LEGS,
    task: defineTask({
      answer: "number",
      tree: {
        next: ({ steps }) => `Add 4 to ${steps.at(-1) ?? 0}`,
        move: (step) => step % 4 === 0,
        done: ({ steps }) => steps.length === 3,
        finish: ({ steps }) => steps[2],
      },
    }),
    own: when(/^Add 4 to/, ({ prompt }) => String(Number(prompt.split(" ").at(-1)) + 4)),
  },
  "graph hints": {
    ...LEGS,
    question: "Tom has 4 legs.\nKit has 4 legs.\nMog has 4 legs.",
    task: defineTask({
      answer: "number",
      instructions: "Count the legs.",
      graph: {
        split: (question) => question.split("\n"),
        merge: (answers) => String(answers.reduce((sum, answer) => sum + Number(answer), 0)),
      },
    }),
    own: when(/^\w+ has 4 legs\.$/, () => "Answer: 4"),
  },
  "read-only tools": { ...withTool(true), offers: "tools" },
  "tools that change things": { ...withTool(false), offers: "changes" },
  environment: { task: corridor, question: "Win.", actions: Array(3).fill("forward"), answer: "won", offers: "game" },

  game24: {
    task: "game24",
    question: "1 2 3 4",
    says: "Answer: 4 * ((1 * 2) * 3) = 24",
    answer: "4 * ((1 * 2) * 3)",
    own: when(/^Numbers:/, ({ prompt, request }) =>
      request.messages[0].content.includes("Verdict") ? "Verdict: sure" : MOVES[prompt.slice("Numbers: ".length)],
    ),
  },
  crossword: {
    task: "crossword",
    question: [...CLUES, ...CLUES].join("\n"),
    says: `Answer: ${ROWS.join(" ")}`,
    answer: ROWS.join(" "),
    own({ prompt }) {
      if (prompt.startsWith("Clue:")) return "Verdict: sure";
      const row = /Open clues:\nh(\d)/.exec(prompt)?.[1];
      return row && `h${row}. ${ROWS[row - 1]} (certain)`;
    },
  },
  writing: {
    task: "writing",
    question: "It rained. We went home.",
    says: `Passage:\n${PASSAGE}`,
    answer: PASSAGE,
    own: when(/Do not write it yet/, () => "1. The weather turns.\n2. We leave."),
  },
  sorting: {
    task: "sorting",
    question: JSON.stringify(LIST),
    says: `Answer: ${JSON.stringify(SORTED)}`,
    answer: SORTED,
    own: when(/Write only the list/, sorter),
  },
  intersection: {
    task: "intersection",
    question: `[7, 13, 40] and ${JSON.stringify(LIST)}`,
    says: "Answer: [7, 13]",
    answer: [7, 13],
    own: when(/Write only the list/, intersector),
  },
  keywords: {
    task: "keywords",
    question: "We left Peru for Kenya. Kenya was hot.",
    says: 'Answer: {"Peru": 1, "Kenya": 2}',
    answer: { Peru: 1, Kenya: 2 },
    own: when(/^(List each|Count each|Add up)/, counter),
  },
  merge: {
    task: "merge",
    question: DOCUMENTS,
    says: `<merged>${MERGED}</merged>`,
    answer: MERGED,
    own: when(/Mark the merged/, () => "Concision: 9\nRetention: 9"),
  },
  hotpotqa: {
    task: hotpotqa({ corpus }),
    question: "Which river is Skarn on?",
    says: "Answer: Ell",
    actions: ["search[Skarn]", "finish[Ell]"],
    answer: "Ell",
    offers: "lookups",
  },
  fever: {
    task: fever({ corpus }),
    question: "Skarn is on a river.",
    says: "Answer: SUPPORTS",
    actions: ["search[Skarn]", "finish[SUPPORTS]"],
    answer: "SUPPORTS",
    offers: "lookups",
  },
  alfworld: {
    task: "alfworld",
    question: kitchen(),
    actions: [...FETCH, ...HEAT, ...DELIVER],
    answer: "won",
    offers: "game",
  },
  webshop: {
    task: webshop(),
    question: "sample_0",
    actions: ["search[steel water bottles]", "click[C0BOT07919]", "click[olive]", "click[32 oz]", "click[Buy Now]"],
    answer: expect.objectContaining({ asin: "C0BOT07919", options: { color: "olive", size: "32 oz" } }),
    offers: "game",
  },
};
