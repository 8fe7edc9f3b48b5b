import type { ModelRequest } from "../../core/model.ts";
import type { Example } from "../../core/task.ts";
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

/** The proposer sees only the numbers that are left. Worked turns teach a small model the form better than rules. */
export function proposePrompt(numbers: readonly string[]): ModelRequest {
  const operands = [...new Set(numbers)].map((number) => `"${asOperand(number)}"`);
  return {
    messages: [
      {
        role: "system",
        content:
          "The goal is to make 24 from some numbers. A move replaces two of them with their sum, difference, product or quotient. List up to 10 different moves, one a line, and nothing else.",
      },
      { role: "user", content: "Numbers: 3 7 15" },
      {
        role: "assistant",
        content:
          "3 + 7 = 10 (left: 10 15)\n15 - 7 = 8 (left: 3 8)\n3 * 7 = 21 (left: 15 21)\n15 / 3 = 5 (left: 5 7)\n7 + 15 = 22 (left: 3 22)\n7 - 3 = 4 (left: 4 15)",
      },
      { role: "user", content: "Numbers: 2 18" },
      {
        role: "assistant",
        content: "2 + 18 = 20 (left: 20)\n18 - 2 = 16 (left: 16)\n2 * 18 = 36 (left: 36)\n18 / 2 = 9 (left: 9)",
      },
      { role: "user", content: `Numbers: ${numbers.join(" ")}` },
    ],
    grammar: [
      String.raw`root ::= move ("\n" move){0,9} "\n"?`,
      'move ::= operand " " [-+*/] " " operand " = " number " (left:" (" " number){1,3} ")"',
      `operand ::= ${operands.join(" | ") || "number"}`,
      'number ::= "-"? [0-9]{1,7} ([./] [0-9]{1,4})?',
    ].join("\n"),
  };
}

export function valuePrompt(numbers: readonly string[]): ModelRequest {
  const worked = (given: string, reply: string) =>
    [
      { role: "user", content: `Numbers: ${given}` },
      { role: "assistant", content: reply },
    ] as const;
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
