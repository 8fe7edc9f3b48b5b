import { CoppiceError } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import { type Board, rowsOf, SIZE, SLOTS, wordsOf, writeClues } from "../../tasks/crossword/board.ts";
import type { Benchmark } from "../benchmark.ts";
import { SHARE } from "../measures.ts";

export const crosswordBenchmark: Benchmark = {
  task: "crossword",
  needsLabel: true,
  main: { name: "words", better: "higher", rightWhen: "the whole board is" },
  ranges: { letters: SHARE, words: SHARE },
  formats: [
    {
      name: "mini crosswords",
      task: "crossword",
      // Each game is a pair: its clues, and its letters.
      matches: (columns) => columns.join() === "0,1",
      row({ 0: clues, 1: letters }) {
        if (!Array.isArray(clues) || clues.length !== SLOTS.length) throw new Error("it does not start with ten clues");
        const oneLine = clues.map((clue) => String(clue).replace(/\s+/g, " "));
        return { question: writeClues(oneLine), label: rowsOf(solutionOf(letters)).join(" ") };
      },
    },
  ],
  grade({ label, answer }) {
    const solution = solutionOf(label);
    const board = typeof answer === "string" ? answer.replaceAll(" ", "") : "";
    const metrics = { letters: share([...board], [...solution]), words: share(wordsOf(board), wordsOf(solution)) };
    return { correct: board === solution, metrics };
  },
};

/** A label is the 25 letters by row, as text or a list, however they are spaced. */
function solutionOf(label: Json | undefined): Board {
  const letters = String(label ?? "")
    .toUpperCase()
    .replace(/[^A-Z]/g, "");
  if (letters.length === SIZE * SIZE) return letters;
  throw new CoppiceError("input", `A crossword's label is its 25 letters by row, and this one has ${letters.length}.`);
}

function share(given: readonly string[], wanted: readonly string[]): number {
  return wanted.filter((one, i) => given[i] === one).length / wanted.length;
}
