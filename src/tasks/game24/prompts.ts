import type { Message, ModelRequest } from "../../core/model.ts";
import type { Example } from "../../core/task.ts";
import { turns } from "../../methods/prompts.ts";
import { asOperand } from "./moves.ts";

export const instructions =
  "You are given four numbers. Combine them with + - * / and brackets to make 24. Use each number exactly once.";

function example(question: string, answer: string, ...moves: string[]): Example<string> {
  return { question, reasoning: moves.join("\n"), answer };
}

/** None is among the paper's hundred test puzzles. */
export const examples = [
  example("2 3 5 9", "(9 - 5) * (2 * 3)", "9 - 5 = 4 (left: 2 3 4)", "2 * 3 = 6 (left: 4 6)", "4 * 6 = 24 (left: 24)"),
  example(
    "1 3 7 12",
    "12 * (7 - 1) / 3",
    "7 - 1 = 6 (left: 3 6 12)",
    "12 * 6 = 72 (left: 3 72)",
    "72 / 3 = 24 (left: 24)",
  ),
  example(
    "2 4 7 11",
    "2 + 4 + 7 + 11",
    "2 + 4 = 6 (left: 6 7 11)",
    "6 + 7 = 13 (left: 11 13)",
    "13 + 11 = 24 (left: 24)",
  ),
  example(
    "2 3 8 10",
    "3 * 10 - (8 - 2)",
    "3 * 10 = 30 (left: 2 8 30)",
    "8 - 2 = 6 (left: 6 30)",
    "30 - 6 = 24 (left: 24)",
  ),
  example(
    "2 4 5 8",
    "5 * 8 / 2 + 4",
    "5 * 8 = 40 (left: 2 4 40)",
    "40 / 2 = 20 (left: 4 20)",
    "20 + 4 = 24 (left: 24)",
  ),
];

const VERDICT = String.raw`root ::= [^\n]{1,200} "\nVerdict: " ("sure" | "likely" | "impossible")`;

function worked(given: string, reply: string): Message[] {
  return turns([`Numbers: ${given}`, reply]);
}

const MOVES: Message[] = [
  {
    role: "system",
    content:
      "The goal is to make 24 from some numbers. A move replaces two of them with their sum, difference, product or quotient. List up to 10 different moves, one a line, and nothing else.",
  },
  ...worked(
    "2 3 7 15",
    "15 - 3 = 12\n7 - 3 = 4\n2 * 7 = 14\n15 - 7 = 8\n2 + 7 = 9\n3 - 2 = 1\n15 / 3 = 5\n2 * 3 = 6\n3 + 15 = 18\n15 - 2 = 13",
  ),
  ...worked(
    "4 5 20",
    "20 / 5 = 4\n5 - 4 = 1\n4 + 20 = 24\n4 * 5 = 20\n20 - 4 = 16\n5 + 20 = 25\n20 / 4 = 5\n4 + 5 = 9\n20 - 5 = 15\n5 * 20 = 100",
  ),
];

const LAST_MOVE: Message[] = [
  {
    role: "system",
    content: "Add, subtract, multiply or divide the two numbers to make 24, or to come closest. Write only that move.",
  },
  ...worked("7 31", "31 - 7 = 24"),
  ...worked("2 18", "2 + 18 = 20"),
  ...worked("5 120", "120 / 5 = 24"),
  ...worked("3 8", "3 * 8 = 24"),
  ...worked("11 13", "11 + 13 = 24"),
];

/** The proposer sees only the numbers that are left. Worked turns teach a small model the form better than rules. */
export function proposePrompt(numbers: readonly string[]): ModelRequest {
  const isLast = numbers.length === 2;
  const operands = numbers.map(asOperand);
  const pairs = operands.flatMap((a, i) => operands.toSpliced(i, 1).map((b) => `"${a} " sign " ${b}"`));
  return {
    messages: [...(isLast ? LAST_MOVE : MOVES), { role: "user", content: `Numbers: ${numbers.join(" ")}` }],
    grammar: [
      String.raw`root ::= move ${isLast ? "" : String.raw`("\n" move){0,9} `}"\n"?`,
      `move ::= (${[...new Set(pairs)].join(" | ") || 'number " " sign " " number'}) " = " number`,
      "sign ::= [-+*/]",
      'number ::= "-"? [0-9]{1,7} ([./] [0-9]{1,4})?',
    ].join("\n"),
  };
}

export function valuePrompt(numbers: readonly string[]): ModelRequest {
  return {
    messages: [
      {
        role: "system",
        content:
          'Can the numbers make 24 with + - * /, each used once? Try a few ways on one line. Then write "Verdict:" and sure if you found a way, likely if 24 seems within reach, or impossible if it does not.',
      },
      ...worked("3 8", "3 + 8 = 11, 3 * 8 = 24.\nVerdict: sure"),
      ...worked("5 13", "5 + 13 = 18, 13 - 5 = 8, 5 * 13 = 65, 13 / 5 = 2.6.\nVerdict: impossible"),
      ...worked("4 7 9", "4 + 7 + 9 = 20, 4 * 7 - 9 = 19, 4 * 9 - 7 = 29, all near 24.\nVerdict: likely"),
      ...worked("2 5 7", "2 * 5 + 7 = 17, (5 + 7) * 2 = 24.\nVerdict: sure"),
      ...worked("1 2 4", "(1 + 2) * 4 = 12 is the most that they make.\nVerdict: impossible"),
      { role: "user", content: `Numbers: ${numbers.join(" ")}` },
    ],
    grammar: VERDICT,
  };
}
