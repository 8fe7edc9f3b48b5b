// The engine's own cost: an in-process model that answers at once, with the store on.
import { apart, THINKER } from "./support/apart.js";
import { median, target } from "./support/targets.js";

const THOUGHTS = 100_000;
const REPEATS = 3;
const SHAPES = { sampled: "wide, one request", wide: "wide, a request each", chained: "chained" };

for (const [shape, name] of Object.entries(SHAPES)) {
  const runs = Array.from({ length: REPEATS }, () => apart(THINKER, shape, THOUGHTS));
  const micros = median(runs.map(({ cpuSeconds }) => (cpuSeconds * 1e6) / THOUGHTS));
  target(`100,000 thoughts, ${name}: microseconds of CPU each`, micros, { most: 40 });
  target(`100,000 thoughts, ${name}: peak MB`, Math.max(...runs.map(({ megabytes }) => megabytes)), { most: 400 });
}
