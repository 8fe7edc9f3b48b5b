// The retriever's speed, the time of a wave of trees, and what a forest solves in Game of 24 with no model at all.
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { retrieverOf } from "../dist/config/knowledge.js";
import { fot, solve, tot } from "../dist/index.js";
import { mockModel } from "../dist/testing.js";
import { estimated } from "./support/comparison.js";
import { median, target } from "./support/targets.js";

const ENTRIES = 100_000;
const MOVES = 5;
/** The paper's puzzles are ranks 901 to 1000 without these. */
const LEFT_OUT = [904, 930, 962, 987, 997];
const puzzleFile = process.argv[2] ?? fileURLToPath(new URL("../../shared/data/game24/puzzles.csv", import.meta.url));

function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

function timed(work) {
  const began = performance.now();
  return { result: work(), ms: performance.now() - began };
}

function retrieval() {
  const random = randomFrom(1);
  // Zipf's law over 50,000 words, so that the commonest are in nearly every entry, as in real text.
  const text = () => Array.from({ length: 45 }, () => `w${Math.floor(50_000 ** random())}`).join(" ");
  const passages = Array.from({ length: ENTRIES }, () => ({ text: text() }));
  const { result: retrieve, ms } = timed(() => retrieverOf(passages));
  target(`seconds to index ${ENTRIES} generated entries of 45 words`, ms / 1000, { most: 10 });
  const searches = Array.from({ length: 101 }, text).map((query) => timed(() => retrieve(query, 8)).ms);
  target("median ms to find the nearest 8", median(searches), { most: 10 });
}

async function wave() {
  const reply = ({ prompt, seed }) => {
    if (prompt.includes("Verdict:")) return "Verdict: likely";
    return { text: prompt.includes("one step at a time") ? `Idea ${seed}.` : "Answer: 8", logprob: -0.1 };
  };
  const model = mockModel(reply, { latencyMs: ({ random }) => 150 + 300 * random });
  const run = async (tree) => {
    const method = fot({ tree, size: 8, stop: "none" });
    return (await solve("How many trips do 45 people need?", { method, model, seed: 1 })).seconds;
  };
  // The same tree makes the same draws, with the same latencies, when the other seven return at once.
  const only = (index) => (cx, root) => (root.index === index ? cx.run(tot(), root) : undefined);
  const alone = [];
  for (let index = 0; index < 8; index++) alone.push(await run(only(index)));
  target("8 trees in one wave over the slowest alone, simulated model", (await run(tot())) / Math.max(...alone), {
    most: 1.1,
  });
}

/** Some distinct legal moves in whole numbers, at random. */
function randomMoves({ prompt, seed }, count) {
  const numbers = prompt.match(/\d+/g).map(Number);
  const moves = numbers.flatMap((a, i) =>
    numbers.slice(i + 1).flatMap((b) => {
      const quotient = a > 0 && b % a === 0 ? [`${b} / ${a} = ${b / a}`] : [];
      return [`${b} + ${a} = ${b + a}`, `${b} - ${a} = ${b - a}`, `${b} * ${a} = ${b * a}`, ...quotient];
    }),
  );
  const random = randomFrom(seed);
  const shuffled = [...new Set(moves)].map((move) => ({ move, lot: random() })).sort((x, y) => x.lot - y.lot);
  return shuffled
    .slice(0, count)
    .map(({ move }) => move)
    .join("\n");
}

const asksVerdict = ({ request }) => request.grammar.includes("Verdict");

function puzzlesRanked(isWanted) {
  const rows = readFileSync(puzzleFile, "utf8").split("\n");
  return rows.map((line) => line.split(",")).flatMap(([rank, puzzle]) => (isWanted(Number(rank)) ? [puzzle] : []));
}

/** The default forest, with as many moves in each reply as a model may write, and no finisher. */
async function plainControl() {
  const puzzles = puzzlesRanked((rank) => rank > 900 && rank <= 920);
  const seeds = Array.from({ length: 10 }, (_, i) => i + 1);
  const percents = [];
  let moves = 0;
  function player(call) {
    if (asksVerdict(call)) return `Verdict: ${["sure", "likely", "impossible"][Math.floor(3 * call.random)]}`;
    const list = randomMoves(call, call.prompt.match(/\d+/g).length === 2 ? 1 : 10);
    moves += list.split("\n").length;
    return list;
  }
  for (const puzzle of puzzles) {
    let wins = 0;
    for (const seed of seeds) {
      const { status } = await solve(puzzle, { task: "game24", method: "fot", model: mockModel(player), seed });
      if (status === "answered") wins++;
    }
    percents.push((100 * wins) / seeds.length);
  }
  const each = Math.round(moves / puzzles.length / seeds.length);
  console.log(`Random legal moves and verdicts, with no finisher: ranks 901 to 920, ${seeds.length} seeds`);
  console.log(
    `        % solved by fot: ${estimated(percents, [0, 100], (x) => x.toFixed(1))}, on ${each} moves a puzzle`,
  );
}

async function finisherControl() {
  const puzzles = puzzlesRanked((rank) => rank > 900 && rank <= 1000 && !LEFT_OUT.includes(rank));
  const randomPlayer = (call) => (asksVerdict(call) ? "Verdict: likely" : randomMoves(call, MOVES));
  const seeds = [1, 2, 3];
  // One tree a wave, so that the count of trees grown says which smaller forests would have solved it too.
  const method = fot({ tree: tot({ opinions: 1 }), size: 8, wave: 1, finisher: true });
  const needed = [];
  for (const seed of seeds) {
    for (const puzzle of puzzles) {
      const { status, graph } = await solve(puzzle, { task: "game24", method, model: mockModel(randomPlayer), seed });
      needed.push(status === "answered" ? graph.thoughts.filter(({ step }) => step === "tree").length : Infinity);
    }
  }
  const solved = (size) => (100 * needed.filter((trees) => trees <= size).length) / needed.length;
  console.log(`Random legal moves and the finisher, with no model: ${puzzles.length} puzzles, ${seeds.length} seeds`);
  for (const size of [1, 2, 4, 8]) {
    // The seeds share their puzzles, so the puzzle is the unit of the interval.
    const wins = (puzzle) => needed.filter((trees, i) => i % puzzles.length === puzzle && trees <= size).length;
    const percents = puzzles.map((_, puzzle) => (100 * wins(puzzle)) / seeds.length);
    console.log(`        % solved by a forest of ${size}: ${estimated(percents, [0, 100], (x) => x.toFixed(1))}`);
  }
  target("% solved by a forest of 8", solved(8), { least: 90 });
}

retrieval();
await wave();
if (existsSync(puzzleFile)) {
  await finisherControl();
  await plainControl();
} else {
  console.log("skipped  the random-move controls: give the path of the file that `coppice data pull game24` fetches");
}
