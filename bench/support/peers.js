// Peers are installed into a scratch folder, never as dependencies. BENCH_PEERS names another.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The folder of a peer, which `install(run, folder)` fills the first time. `run` starts a program in it. */
export async function peer(name, install) {
  const folder = join(process.env.BENCH_PEERS ?? join(tmpdir(), "coppice-peers"), name);
  const done = join(folder, "installed");
  if (existsSync(done)) return folder;
  console.log(`Installing ${name} into ${folder}`);
  mkdirSync(folder, { recursive: true });
  await install((program, ...args) => execFileSync(program, args, { cwd: folder, stdio: ["ignore", 2, 2] }), folder);
  writeFileSync(done, "");
  return folder;
}

/** The median of some ratios, and a text with their range. */
export function spread(ratios) {
  const sorted = ratios.toSorted((a, b) => a - b);
  const median = (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
  const [middle, least, most] = [median, sorted[0], sorted.at(-1)].map((ratio) => ratio.toFixed(2));
  const range = sorted.length > 1 ? `${least} to ${most} over ${sorted.length} rounds` : "one round";
  return { median, text: `${middle} times (${range})` };
}
