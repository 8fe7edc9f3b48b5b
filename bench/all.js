// Runs the benchmarks one after another, or only those named: npm run bench -- engine local
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

const all = readdirSync(new URL(".", import.meta.url))
  .filter((file) => file.endsWith(".js") && file !== "all.js")
  .map((file) => file.slice(0, -".js".length));
// These take many minutes and race no peer, so they run only when named.
const ON_REQUEST = ["review", "rows", "stories", "tune-promise", "tune-replay"];
const named = process.argv.slice(2);

for (const name of named.length > 0 ? named : all.filter((name) => !ON_REQUEST.includes(name))) {
  if (!all.includes(name)) throw new Error(`There is no benchmark "${name}". Choose from: ${all.join(", ")}.`);
  console.log(`\n# ${name}`);
  const { status } = spawnSync(process.execPath, [fileURLToPath(new URL(`${name}.js`, import.meta.url))], {
    stdio: "inherit",
  });
  if (status !== 0) process.exitCode = 1;
}
