import { createContext, Script } from "node:vm";

let runner: { context: { work?: () => unknown }; script: Script } | undefined;

/** Runs our own synchronous code under a time limit. Only a script's timeout can interrupt a pattern or WebAssembly. */
export function inTime<T>(milliseconds: number, work: () => T): T {
  runner ??= { context: createContext({}), script: new Script("work()") };
  runner.context.work = work;
  try {
    return runner.script.runInContext(runner.context, { timeout: Math.max(1, Math.ceil(milliseconds)) });
  } finally {
    runner.context.work = undefined;
  }
}

export function isTimeout(error: unknown): boolean {
  return Object(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
}
