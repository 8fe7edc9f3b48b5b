import { spawnSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { hasCode } from "./errors.ts";

/** The process that is running a run. */
export interface Owner {
  /** Where `pid` has its meaning: the host and, on Linux, the container. */
  readonly host: string;
  readonly pid: number;
  /** When it started, which tells it from a later process with the same pid. Absent where the system does not say. */
  readonly birth?: string;
}

export const HEARTBEAT_MS = 5_000;
/** A process on another host cannot be looked at, so it counts as alive until it has been silent for this long. */
const SILENCE_MS = 60_000;

export function thisProcess(): Owner {
  const namespace = orUndefined(() => readlinkSync("/proc/self/ns/pid"));
  const host = namespace ? `${hostname()} ${namespace}` : hostname();
  return { host, pid: process.pid, birth: describe(process.pid)?.birth };
}

export function isAlive(owner: Owner, activeAt: number, self: Owner): boolean {
  if (owner.host !== self.host) return Date.now() - activeAt < SILENCE_MS;
  if (owner.pid === self.pid) return owner.birth === self.birth;
  try {
    process.kill(owner.pid, 0);
  } catch (error) {
    if (!hasCode(error, "EPERM")) return false;
  }
  const found = describe(owner.pid);
  if (!found) return true;
  // A killed process stays in the table, as a zombie, until its parent collects it.
  return !/^[ZX]/.test(found.state) && (owner.birth === undefined || found.birth === owner.birth);
}

function describe(pid: number): { state: string; birth: string } | undefined {
  if (process.platform === "win32") return undefined;
  return orUndefined(() => (process.platform === "linux" ? fromProc(pid) : fromPs(pid)));
}

function fromProc(pid: number): { state: string; birth: string } {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  // The program's name comes before these fields, in brackets, and may itself hold spaces and brackets.
  const [state = "", ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return { state, birth: `${boot} ${fields[18]}` };
}

function fromPs(pid: number): { state: string; birth: string } | undefined {
  const env = { LC_ALL: "C", TZ: "UTC" };
  const { stdout } = spawnSync("/bin/ps", ["-o", "stat=", "-o", "lstart=", "-p", `${pid}`], { env, encoding: "utf8" });
  const [state, ...started] = stdout.trim().split(/\s+/);
  return state ? { state, birth: started.join(" ") } : undefined;
}

function orUndefined<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
