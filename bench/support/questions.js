// Questions for the sorting and intersection tasks, which are the same for the same arguments on every machine.
import { hash } from "node:crypto";

const written = (list) => `[${list.join(", ")}]`;

/** Draws whole numbers below a bound. */
function seeded(name, length, seed) {
  let drawn = 0;
  return (bound) => Number.parseInt(hash("sha256", `${name} ${length} ${seed} ${drawn++}`).slice(0, 12), 16) % bound;
}

/** A list of random digits. */
export function sortingQuestion(length, seed = 0) {
  const below = seeded("sorting", length, seed);
  return written(Array.from({ length }, () => below(10)));
}

/** Two sets of `size` numbers below twice that, which share 25% to 75%. */
export function intersectionQuestion(size, seed = 0) {
  const below = seeded("intersection", size, seed);
  const shuffled = (list) =>
    list
      .map((value) => ({ value, place: below(2 ** 40) }))
      .sort((x, y) => x.place - y.place)
      .map(({ value }) => value);
  const pool = shuffled(Array.from({ length: 2 * size }, (_, i) => i));
  const fewest = Math.ceil(size / 4);
  const shared = fewest + below(Math.max(1, Math.floor(size * 0.75) - fewest + 1));
  return `A: ${written(pool.slice(0, size))}\nB: ${written(shuffled(pool.slice(size - shared, 2 * size - shared)))}`;
}
