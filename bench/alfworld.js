// The time of one ALFWorld step, while a player who knows each room wins every game of a folder.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { alfworldEnvironment } from "../dist/environments/alfworld/index.js";
import { walkthrough } from "../test/alfworld/player.js";
import { median, target } from "./support/targets.js";

const folder = process.argv[2] ?? fileURLToPath(new URL("../../shared/data/alfworld/valid_unseen", import.meta.url));
if (!existsSync(folder)) {
  console.error(`There is no ${folder}. Pass the folder that "coppice data pull alfworld" prints.`);
  process.exit(2);
}

const environment = alfworldEnvironment();
const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".tw-pddl"));
const [loads, steps] = [[], []];
let won = 0;

function timed(times, work) {
  const start = performance.now();
  const result = work();
  times.push(performance.now() - start);
  return result;
}

for (const file of files) {
  const text = readFileSync(join(folder, file), "utf8");
  const { question, world } = timed(loads, () => environment.load(text));
  const game = environment.open(question, world);
  let turn = game.start();
  for (const command of walkthrough(text)) turn = timed(steps, () => game.step(turn.state, command));
  if (turn.done) won++;
}

console.log(
  `${steps.length} steps; medians: a step ${median(steps).toFixed(2)} ms, a load ${median(loads).toFixed(1)} ms`,
);
target("games won", won, { least: files.length });
target("mean ms a step", steps.reduce((sum, ms) => sum + ms, 0) / steps.length, { most: 3 });
