import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

const PROBE = fileURLToPath(new URL("cpu-probe.cjs", import.meta.url));

/**
 * Starts `node` in a folder. `ended` gives its output and its seconds of CPU, user and system, on
 * all threads. It gets no variables: NODE_EXTRA_CA_CERTS alone can triple the time of bare `node`.
 */
export function startNode(folder, args) {
  const stdio = ["ignore", "pipe", "pipe", "pipe"];
  const child = spawn(process.execPath, ["--require", PROBE, ...args], { cwd: folder, env: {}, stdio });
  let said = "";
  const hear = (part) => {
    said += part;
  };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", hear);
  const ended = Promise.all([once(child, "close"), text(child.stdio[3])]).then(([[code], cpu]) => ({
    code,
    said,
    seconds: Number(cpu),
  }));

  /** The first match in what it prints. */
  const says = (pattern) =>
    new Promise((resolve, reject) => {
      const look = () => pattern.test(said) && resolve(pattern.exec(said)[0]);
      for (const stream of [child.stdout, child.stderr]) stream.on("data", look);
      ended.then(() => reject(new Error(said)));
    });
  return { child, ended, says };
}

/** The seconds of CPU of a process that has to succeed. */
export async function cpuOf(folder, args) {
  const { code, said, seconds } = await startNode(folder, args).ended;
  if (code !== 0) throw new Error(`node ${args.join(" ")} exited with ${code}:\n${said}`);
  return seconds;
}
