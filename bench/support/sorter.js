// A simulated model that sorts. It stands for no real one: its only law is that longer lists come out worse.

/** Each number that it writes is dropped or doubled with a chance of this times the list's length. */
const SLIP_RATE = 0.001;

/**
 * How it corrects an attempt, whole or a stretch. `mends` is its chance of putting each miscounted number right, and
 * `slips` is its share of the usual slips. One that `restarts` sorts the input anew, and can make no use of feedback.
 */
export const CORRECTORS = {
  careful: { mends: 0.5, slips: 0.25 },
  noisy: { mends: 0.5, slips: 1 },
  "deaf to feedback": { mends: 0, slips: 1, restarts: true },
};

const ascending = (list) => list.toSorted((a, b) => a - b);
const written = (list) => `[${list.join(", ")}]`;
const listsIn = (text) => (text.match(/\[[^\]]*\]/g) ?? []).map((list) => JSON.parse(list));

/** A small generator, so that one seed gives a sample all its randomness. */
function randoms(seed) {
  let state = seed || 1;
  return () => {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x9e3779b9;
    return (state >>> 0) / 2 ** 32;
  };
}

function cut(list, size) {
  return list.flatMap((_, i) => (i % size === 0 ? [written(list.slice(i, i + size))] : [])).join("\n");
}

/** The numbers that a list should hold, going by the check's feedback. */
function asTold(list, feedback) {
  const wanted = [...list];
  for (const [, count, way, value] of feedback.matchAll(/(\d+) too (many|few) of the number (\d+)/g)) {
    for (let i = 0; i < Number(count); i++) {
      if (way === "few") wanted.push(Number(value));
      else wanted.splice(wanted.indexOf(Number(value)), 1);
    }
  }
  return wanted;
}

/** A reply function for `mockModel`, which answers the sorting task's prompts under `io`, `cot`, `tot` and `got`. */
export function simulatedSorter({ mends, slips, restarts } = CORRECTORS.careful, rate = SLIP_RATE) {
  return ({ request, prompt, seed }) => {
    const random = randoms(seed);
    const write = (list, share = 1) =>
      written(
        ascending(list).flatMap((value) => {
          if (random() >= rate * share * list.length) return [value];
          return random() < 0.5 ? [] : [value, value];
        }),
      );
    const correct = (wanted, attempt) => {
      const copiesOf = (number) => (random() < mends ? wanted : attempt).filter((value) => value === number);
      return write([...new Set([...wanted, ...attempt])].flatMap(copiesOf), slips);
    };

    const lists = listsIn(prompt);
    const [list, attempt] = lists;
    if (prompt.startsWith("Cut")) return cut(list, Number(/up to (\d+)/.exec(prompt)[1]));
    if (prompt.startsWith("Merge")) return write(lists.flat());
    if (prompt.startsWith("Mend")) return correct(asTold(list, prompt), list);
    if (attempt && !restarts) return correct(list, attempt);
    if (!request.messages[0].content.includes("step by step")) return write(list);
    // Reasoning is taken to halve the slips, for the price of writing both halves out first.
    const halves = [list.slice(0, list.length / 2), list.slice(list.length / 2)];
    return `${halves.map((half) => `One half, sorted, is ${write(half)}.`).join("\n")}\nAnswer: ${write(list, 0.5)}`;
  };
}
