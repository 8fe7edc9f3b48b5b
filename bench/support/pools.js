// Pools of samples, recorded or simulated, and a model that replays them.
// A pool is { id, gold, samples: [{ text, outputTokens, meaning, right }] }. A sample with no meaning gives no vote.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { answerType } from "../../dist/answers/types.js";
import { withUnit } from "../../dist/answers/values/quantity.js";

export const math = answerType("math");

/** Numbers in [0, 1) that depend only on `key`. */
export function seeded(key) {
  let state = 0;
  const mix = (value) => {
    const half = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
    const full = Math.imul(half ^ (half >>> 13), 0xc2b2ae35);
    return (full ^ (full >>> 16)) >>> 0;
  };
  for (const character of key) state = mix(state + character.codePointAt(0));
  return () => {
    state = (state + 0x9e3779b9) >>> 0;
    return mix(state) / 2 ** 32;
  };
}

const readings = new Map();

/** Reads each answer as the engine does. Its `meaning` is the pool's first spelling of an equal answer. */
function toSamples(answers, gold) {
  const meanings = [];
  const seen = new Map();
  function read(written) {
    const text = written === null || written === "" ? "" : math.write(String(written));
    if (!readings.has(text)) readings.set(text, withUnit(math.read(text)));
    const answer = readings.get(text);
    if (answer === undefined) return { text, meaning: undefined, right: 0 };
    const known = meanings.find((other) => math.same(other, answer));
    if (known === undefined) meanings.push(answer);
    const meaning = known ?? answer;
    return { text, meaning, right: Number(math.same(gold, meaning)) };
  }
  return answers.map(([written, outputTokens]) => {
    if (!seen.has(written)) seen.set(written, read(written));
    const { text, meaning, right } = seen.get(written);
    return { text, meaning, right, outputTokens };
  });
}

const POOL_FILE = /^([^_]+)_(.+)\.jsonl$/;

/** One SET_MODEL.jsonl, as { set, model, pools }. */
export function readPoolFile(folder, name) {
  const [, set, model] = name.match(POOL_FILE);
  const lines = readFileSync(join(folder, name), "utf8").trim().split("\n");
  const pools = lines.map((line) => {
    const { problem_num: problem, gold_answer: gold, all_answers: answers } = JSON.parse(line);
    return { id: `${name} ${problem}`, problem, gold: String(gold), samples: toSamples(answers, String(gold)) };
  });
  return { set, model, pools };
}

/** Every such file of a folder. */
export function readPools(folder) {
  const names = readdirSync(folder).filter((name) => POOL_FILE.test(name));
  return names.sort().map((name) => readPoolFile(folder, name));
}

/** A pool's samples in the order of one draw, without replacement. */
export function deal({ id, samples }, draw) {
  const random = seeded(`${id} ${draw}`);
  const deck = [...samples];
  for (let i = deck.length - 1; i > 0; i--) {
    const j = Math.floor(random() * (i + 1));
    const sample = deck[i];
    deck[i] = deck[j];
    deck[j] = sample;
  }
  return deck;
}

/** The same answers with the lengths dealt afresh, so that a length says nothing about its answer. */
export function withShuffledLengths(deck, key) {
  const others = deal({ id: key, samples: deck }, "lengths");
  return deck.map((sample, i) => ({ ...sample, outputTokens: others[i].outputTokens }));
}

/** A model that replies with a deck's samples in order, and counts the tokens that it hands out. */
export function replaying(deck, name = "replay") {
  let next = 0;
  const model = {
    name,
    id: name,
    tokens: 0,
    sample: (_request, { seeds }) =>
      seeds.map(async () => {
        const { text, outputTokens } = deck[next++];
        model.tokens += outputTokens;
        return { text, outputTokens, inputTokens: 0, finish: "stop" };
      }),
  };
  return model;
}

/** Simulated pools. `chance` draws a problem's chance of a right sample, and `mistake` a wrong answer. */
export function simulatePools({ name, cap, gold, chance, mistake }, count) {
  return Array.from({ length: count }, (_, problem) => {
    const id = `${name} ${problem}`;
    const random = seeded(id);
    const right = chance(random);
    const sample = () => [random() < right ? gold : mistake(random), 100 + Math.floor(200 * random())];
    return { id, problem, gold, samples: toSamples(Array.from({ length: cap }, sample), gold) };
  });
}
