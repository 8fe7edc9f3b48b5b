import { countCountries, readCounts, sumOf } from "../../src/tasks/keywords/counts.ts";
import { bracketsIn, written } from "../../src/tasks/sorting/lists.ts";
import { mockModel } from "../../src/testing.ts";

export const ascending = (list) => list.toSorted((a, b) => a - b);

const lists = (prompt) => bracketsIn(prompt).filter(Boolean);

function cutList(prompt) {
  const [list] = lists(prompt);
  const size = Number(/up to (\d+)/.exec(prompt)[1]);
  return list.flatMap((_, i) => (i % size === 0 ? [written(list.slice(i, i + size))] : [])).join("\n");
}

export function sorter({ prompt }) {
  if (prompt.startsWith("Cut")) return cutList(prompt);
  return written(ascending(prompt.startsWith("Merge") ? lists(prompt).flat() : lists(prompt)[0]));
}

export function intersector({ prompt }) {
  if (prompt.startsWith("Cut")) return cutList(prompt);
  const [a, b] = lists(prompt);
  return written(prompt.startsWith("Join") ? lists(prompt).flat() : b.filter((value) => a.includes(value)));
}

export function counter({ prompt }) {
  if (prompt.startsWith("Copy")) {
    const sentences = prompt.split("Text: ")[1].split(/(?<=\.) /);
    const size = sentences.length / Number(/as (\d+) lines/.exec(prompt)[1]);
    return sentences.map((sentence, i) => sentence + ((i + 1) % size === 0 ? "\n" : " ")).join("");
  }
  if (!/^(Add up|The attempt)/.test(prompt)) return JSON.stringify(countCountries(prompt));
  return JSON.stringify(sumOf(prompt.split("\n").slice(1, 3).map(readCounts)));
}

export const merger = ({ prompt, seed }) =>
  /Mark the merged/.test(prompt) ? "Concision: 8\nRetention: 6" : `Agreement ${seed}.\nScore: 7`;

/** Sixteen sentences. */
export const PASSAGE = Array.from(
  { length: 16 },
  (_, i) => `On day ${i + 1} we left ${["Peru", "Kenya", "South Korea"][i % 3]} for Norway.`,
).join(" ");

export const DOCUMENTS = ["Keep it secret.", "Return all copies.", "Tell no one.", "Dutch law applies."].join(
  "\n---\n",
);

/** A small generator, so that one seed gives a sample all its randomness. */
function randoms(seed) {
  let state = seed || 1;
  return () => {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x9e3779b9;
    return (state >>> 0) / 2 ** 32;
  };
}

/**
 * A simulated sorter. It drops or doubles each number with a chance of `rate` times the list's length. Asked to
 * correct an attempt, it either starts again, or mends about half of the miscounts while making a quarter of the slips.
 */
export function sloppySorter({ rate, corrects }) {
  return mockModel((call) => {
    const random = randoms(call.seed);
    const slip = (list, share) =>
      list.flatMap((value) =>
        random() >= rate * share * list.length ? [value] : random() < 0.5 ? [] : [value, value],
      );
    if (call.prompt.startsWith("Cut")) return sorter(call);
    if (corrects === "afresh" || !call.prompt.startsWith("Correct")) return written(slip(JSON.parse(sorter(call)), 1));
    const [source, attempt] = lists(call.prompt);
    const mended = [...new Set(source)].flatMap((digit) =>
      (random() < 0.5 ? source : attempt).filter((value) => value === digit),
    );
    return written(slip(ascending(mended), 0.25));
  });
}

/** The most calls on any path through a run's graph. */
export function rounds({ thoughts }) {
  const depths = new Map();
  for (const { id, parents, call } of thoughts) {
    depths.set(id, Math.max(0, ...parents.map((parent) => depths.get(parent))) + (call ? 1 : 0));
  }
  return Math.max(...depths.values());
}
