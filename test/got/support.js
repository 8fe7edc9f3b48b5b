import { countCountries, readCounts, sumOf } from "../../src/tasks/keywords/counts.ts";
import { bracketsIn, written } from "../../src/tasks/sorting/lists.ts";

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

/** The most calls on any path through a run's graph. */
export function rounds({ thoughts }) {
  const depths = new Map();
  for (const { id, parents, call } of thoughts) {
    depths.set(id, Math.max(0, ...parents.map((parent) => depths.get(parent))) + (call ? 1 : 0));
  }
  return Math.max(...depths.values());
}
