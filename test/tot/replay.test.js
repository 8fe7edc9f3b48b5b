import { expect } from "vitest";
import { crosswordBenchmark } from "../../src/eval/benchmarks/crossword.ts";
import { breadthFirst } from "../../src/methods/tot/breadth-first.ts";
import { depthFirst } from "../../src/methods/tot/depth-first.ts";
import { boardOf, checkMove, rowsOf, SLOTS, wordsOf } from "../../src/tasks/crossword/board.ts";
import { game24 } from "../../src/tasks/game24/index.ts";
import { dataTest } from "../support/shared.js";
import { inRun, readData } from "./support.js";

const TIMEOUT = 60_000;
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function isRight(reply, puzzle) {
  const { answer } = game24.answer.read(reply);
  return answer !== undefined && game24.check(answer, puzzle).pass;
}

/** The recordings have no merging, no threshold and no early end. */
const plainTree = (cx, problem) => ({
  root: cx.derive(problem, "start", { steps: [] }),
  isHopeless: () => false,
  isFinished: () => false,
  submit: async () => false,
});

/** Searches with a log's candidates and values, and returns the beam after each step. */
function replayBeams(log, width, isChild, judge) {
  return inRun(async (cx, problem) => {
    const text = ({ value }) => value.steps.at(-1) ?? "";
    const expanded = log.map(() => []);
    const taken = log.map(() => new Set());
    const expand = (parent) => {
      const level = parent.value.steps.length;
      expanded[level].push(text(parent));
      // A parent that stands in the beam twice has its children given out once.
      const children = log[level].new_ys.flatMap((y, i) => {
        if (taken[level].has(i) || !isChild(y, text(parent))) return [];
        taken[level].add(i);
        return [cx.derive(parent, "recorded", { steps: [...parent.value.steps, y], logged: log[level].values[i] }, i)];
      });
      // Later parents answer sooner.
      return [afterTurns(width - expanded[level].length, children)];
    };
    const tree = { ...plainTree(cx, problem), expand, judge };
    const { states } = await breadthFirst(cx, tree, { depth: log.length, beam: width, select: "greedy" });
    return [...expanded.slice(1), states.map(text)];
  });
}

async function afterTurns(turns, value) {
  for (let i = 0; i < turns; i++) await new Promise(setImmediate);
  return value;
}

dataTest(
  "breadth-first search replays 400 of 400 Game of 24 beams, and 69%",
  async () => {
    const isChild = (y, parent) => y.startsWith(parent) && /^[^\n]*\n$/.test(y.slice(parent.length));
    const judge = { name: "logged", score: (_, { value }) => value.logged };
    let [same, solved] = [0, 0];
    for (const { steps } of readData("game24/gpt4-tot.json")) {
      const beams = await replayBeams(steps, 5, isChild, judge);
      same += beams.filter((beam, i) => JSON.stringify(beam) === JSON.stringify(steps[i].select_new_ys)).length;
      solved += beams[3].some((y) => isRight(y, steps[0].x));
    }
    expect({ same, solved }).toEqual({ same: 400, solved: 69 });
  },
  TIMEOUT,
);

dataTest(
  "breadth-first search replays 200 of 200 writing choices",
  async () => {
    const judge = { name: "logged", compare: (_, states) => states.map(({ value }) => value.logged) };
    let same = 0;
    for (const { steps } of readData("writing/gpt4-tot.json")) {
      const beams = await replayBeams(steps, 1, (y, parent) => y.startsWith(parent), judge);
      same += beams.filter(([kept], i) => kept === steps[i].select_new_ys[0]).length;
    }
    expect(same).toBe(200);
  },
  TIMEOUT,
);

/** The text under which the recording keeps a board's proposals. */
function boardText(clues, steps) {
  const board = boardOf(steps);
  const lines = wordsOf(board).map((word, i) => `${SLOTS[i]}. ${clues[i]}: ${word}\n`);
  const group = (filled) => lines.filter((_, i) => steps.some((step) => step.startsWith(SLOTS[i])) === filled).join("");
  return `Current Board:\n${rowsOf(board).join("\n")}\n\nUnfilled:\n${group(false)}\nFilled:\n${group(true)}\nChanged:\n`;
}

dataTest(
  "depth-first search replays 20 of 20 crosswords, with 78% of letters and 60% of words",
  async () => {
    const proposals = readData("crosswords/gpt4-proposals.json");
    const logs = readData("crosswords/gpt4-dfs.json");
    const grades = [];
    for (const [game, [clues, letters]] of readData("crosswords/mini0505_0_100_5.json").entries()) {
      const impossible = new Map(logs[game].map(({ actions, count }) => [actions.join(), count.impossible]));
      // The recording lets a slot be filled again with the same word.
      const fits = (move, steps) => checkMove(move, { steps }) === true || boardOf([...steps, move]) === boardOf(steps);
      const { visited, states } = await inRun((cx, problem) => {
        const expand = (parent) => {
          const { steps } = parent.value;
          const ranked = Object.entries(proposals[boardText(clues, steps)] ?? {}).sort((a, b) => b[1] - a[1]);
          const moves = ranked.filter(([move]) => fits(move, steps)).slice(0, 3);
          return [Promise.resolve(moves.map(([move]) => cx.derive(parent, "recorded", { steps: [...steps, move] })))];
        };
        const judge = { name: "logged", score: (_, { value }) => Number(impossible.get(value.steps.join()) === 0) };
        const tree = { ...plainTree(cx, problem), expand, judge, isHopeless: ({ value }) => value === 0 };
        return depthFirst(cx, tree, { depth: 9, visits: 100, order: "proposed" });
      });
      expect(visited.map(({ value }) => value.steps)).toEqual(logs[game].map(({ actions }) => actions));
      grades.push(crosswordBenchmark.grade({ label: letters, answer: boardOf(states[0]?.value.steps ?? []) }));
    }
    expect(grades).toHaveLength(20);
    expect(mean(grades.map(({ metrics }) => metrics.letters))).toBeCloseTo(0.78, 6);
    expect(mean(grades.map(({ metrics }) => metrics.words))).toBeCloseTo(0.6, 6);
    expect(grades.filter(({ correct }) => correct)).toHaveLength(4);
  },
  TIMEOUT,
);

dataTest(
  "the reader and the checker agree with all 20,500 logged verdicts",
  () => {
    const puzzles = new Map(readData("game24/gpt4-tot.json").map(({ idx, steps }) => [idx, steps[0].x]));
    const [io, cot, tot] = ["io-100", "cot-100", "tot"].map((name) =>
      readData(`game24/gpt4-${name}.json`).flatMap(({ idx, ys, accs, infos }) =>
        ys.map((y, i) => ({ y, ours: isRight(y, puzzles.get(idx)), logged: Boolean(infos ? infos[i].r : accs[i]) })),
      ),
    );
    const all = [...io, ...cot, ...tot];
    expect(all).toHaveLength(20_500);
    expect(all.filter(({ ours, logged }) => ours !== logged)).toEqual([]);
    expect([io, cot].map((samples) => samples.filter(({ ours }) => ours).length)).toEqual([734, 403]);
  },
  TIMEOUT,
);
