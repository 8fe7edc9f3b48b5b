// Runs the whole of tune on many draws of labelled rows from simulated populations, and counts broken promises.
// Usage: node bench/tune-promise.js [--draws N] [--only TEXT], where N is for each population.
import { parseArgs } from "node:util";
import { simulation, WORLDS } from "./support/simulated.js";
import { target } from "./support/targets.js";

const POPULATION = 4000;
const { values } = parseArgs({
  options: { draws: { type: "string", default: "250" }, only: { type: "string", default: "" } },
});
const percent = (share) => `${(share * 100).toFixed(1)}%`;

for (const [name, world] of Object.entries(WORLDS)) {
  if (!name.includes(values.only)) continue;
  const tuneOn = simulation(world, POPULATION);
  const results = [];
  for (let draw = 0; draw < Number(values.draws); draw++) results.push(await tuneOn(draw));
  const [broken, coverage, plain] = ["isBroken", "coverage", "plainCoverage"].map(
    (key) => results.reduce((sum, result) => sum + result[key], 0) / results.length,
  );
  console.log(`\n${name}: ${results.length} draws of ${world.rows} rows`);
  console.log(`Accepts ${percent(coverage)} on average, and the plain rule ${percent(plain)} on the same rows.`);
  target("share of draws that break the promise", broken, { most: 0.1 });
  // Where every certificate is a broken promise, to accept less is no fault.
  if (plain > 0.1) target("share accepted, over the plain rule's", coverage / plain, { least: 0.8 });
}
