import type { ModelRequest } from "../../core/model.ts";
import type { Example } from "../../core/task.ts";
import { BLANK, type Board, rowsOf, SLOTS, wordsOf, writeClues } from "./board.ts";

export const instructions =
  "Solve a crossword of 5 by 5 letters. The clues h1 to h5 are its rows from the top, and v1 to v5 its columns from the left. Every word has five letters.";

const EXAMPLE = [
  ["A fragrance", "SCENT"],
  ["A narrow boat that is paddled", "CANOE"],
  ["The crime of setting fires", "ARSON"],
  ["To wake", "ROUSE"],
  ["A group of ships", "FLEET"],
  ["It keeps the neck warm", "SCARF"],
  ["A Christmas song", "CAROL"],
  ["To follow as a result", "ENSUE"],
  ["A loop with a running knot", "NOOSE"],
  ["A principle of belief", "TENET"],
] as const;

export const examples: Example<string>[] = [
  {
    question: writeClues(EXAMPLE.map(([clue]) => clue)),
    reasoning: writeClues(EXAMPLE.map(([clue, word]) => `${clue}: ${word}`)),
    answer: "SCENT CANOE ARSON ROUSE FLEET",
  },
];

export function proposePrompt(clues: readonly string[], board: Board): ModelRequest {
  const open = wordsOf(board)
    .map((pattern, i) => ({ slot: SLOTS[i], clue: clues[i], pattern }))
    .filter(({ pattern }) => pattern.includes(BLANK));
  const lines = open.map(({ slot, clue, pattern }) => `${slot}. ${clue}: ${spaced(pattern)}`);
  return {
    messages: [
      {
        role: "system",
        content: `${instructions} Suggest words for the open clues, one a line, and nothing else. Give the slot, the word, and in brackets how sure you are: certain, high, medium or low.`,
      },
      {
        role: "user",
        content:
          "Board:\nSCENT\nCANOE\n_____\nROUSE\n_____\n\nOpen clues:\nh3. The crime of setting fires: _ _ _ _ _\nh5. A group of ships: _ _ _ _ _\nv2. A Christmas song: C A _ O _",
      },
      { role: "assistant", content: "h3. arson (high)\nh5. fleet (medium)\nv2. carol (certain)" },
      { role: "user", content: `Board:\n${rowsOf(board).join("\n")}\n\nOpen clues:\n${lines.join("\n")}` },
    ],
    grammar: [
      String.raw`root ::= guess ("\n" guess){0,9} "\n"?`,
      // Longer and shorter words are let through and dropped, since a word cut to five letters is no word.
      'guess ::= slot ". " [a-z]{2,12} " (" ("certain" | "high" | "medium" | "low") ")"',
      `slot ::= ${open.map(({ slot }) => `"${slot}"`).join(" | ")}`,
    ].join("\n"),
  };
}

export function valuePrompt(clue: string, pattern: string): ModelRequest {
  const asked = (about: string, letters: string) =>
    ({ role: "user", content: `Clue: ${about}\nLetters: ${spaced(letters)}` }) as const;
  return {
    messages: [
      {
        role: "system",
        content:
          'Is there a five-letter word for this crossword clue with these letters? Name some words on one line. Then write "Verdict:" and sure if one fits, maybe if a rare word might, or impossible if none could.',
      },
      asked("A Christmas song", "CA_O_"),
      { role: "assistant", content: "CAROL fits the clue and the letters.\nVerdict: sure" },
      asked("A group of ships", "XQ__T"),
      { role: "assistant", content: "FLEET does not fit, and no word starts with XQ.\nVerdict: impossible" },
      asked("A kind of moss", "S__A_"),
      { role: "assistant", content: "I know none, but many words have these letters.\nVerdict: maybe" },
      asked(clue, pattern),
    ],
    grammar: String.raw`root ::= [^\n]{1,200} "\nVerdict: " ("sure" | "maybe" | "impossible")`,
  };
}

/** Models see letters only when each is a token of its own. */
function spaced(pattern: string): string {
  return [...pattern].join(" ");
}
