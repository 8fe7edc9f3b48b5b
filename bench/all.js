// Runs the usual benchmarks one after another, or only those named: npm run bench -- engine documents
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

const all = readdirSync(new URL(".", import.meta.url))
  .filter((file) => file.endsWith(".js") && file !== "all.js")
  .map((file) => file.slice(0, -".js".length));
// The rest measure accuracy, need data or a peer's source, or take many minutes, so they run only when named.
const USUAL = ["command", "features", "engine", "scale", "latency", "tune-cpu", "server", "viewer", "workers"];
const named = process.argv.slice(2);

for (const name of named.length > 0 ? named : USUAL) {
  if (!all.includes(name)) throw new Error(`There is no benchmark "${name}". Choose from: ${all.join(", ")}.`);
  console.log(`\n# ${name}`);
  const { status } = spawnSync(process.execPath, [fileURLToPath(new URL(`${name}.js`, import.meta.url))], {
    stdio: "inherit",
  });
  if (status !== 0) process.exitCode = 1;
}
