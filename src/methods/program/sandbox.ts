import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { runInNewContext } from "node:vm";
import type { QuickJSContext, QuickJSHandle, QuickJSSyncVariant } from "quickjs-emscripten-core";
import { isRecord, type Json } from "../../core/json.ts";

declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => object;
  compile(bytes: Uint8Array): Promise<object>;
};

const MEGABYTES = 64;
const STACK_BYTES = 200_000;
/** QuickJS asks whether to go on once in 10,000 jumps and calls. Counting those ends a loop alike on every machine. */
const MOST_TICKS = 1_000;
/** For the built-in functions that never ask. */
const MILLISECONDS = 3_000;
const LONGEST_RESULT = 100_000;
const TOO_LONG = "It ran for too long.";

export type Outcome = { readonly value: Json } | { readonly error: string };

/** Nothing of the host's is passed in. This takes away the clock and chance, which QuickJS has of its own. */
const PRELUDE = `{
const clockless = () => { throw new Error("There is no clock here."); };
Date.now = clockless;
Date.prototype.constructor = globalThis.Date = new Proxy(Date, {
  apply: clockless,
  construct: (date, given) => (given.length > 0 ? new date(...given) : clockless()),
});
Math.random = () => { throw new Error("There are no random numbers here."); };
globalThis.console = { log: (...values) => { console.last = values.at(-1); } };
}`;

/** Floating point's noise is rounded away, so that 0.1 + 0.2 agrees with 0.3. */
const RESULT = `JSON.stringify(typeof answer === "undefined" ? console.last : answer, (_, value) => {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "number" || Number.isSafeInteger(value)) return value instanceof Set ? [...value] : value;
  if (!Number.isFinite(value)) throw new RangeError("The answer is " + value + ".");
  if (Number.isInteger(value)) throw new RangeError("The answer is too large to be exact. Use BigInt.");
  return Number(value.toPrecision(Math.max(13, String(Math.trunc(value)).length + 2)));
})`;

/**
 * Runs JavaScript in QuickJS, in a WebAssembly instance of its own with no files, network or clock. The outcome is its
 * variable `answer`, or else the last thing that it logged.
 */
export async function runInSandbox(code: string): Promise<Outcome> {
  const context = await newContext();
  try {
    // The host runs only this call. `vm` is here for its watchdog, which can stop WebAssembly too.
    return runInNewContext("run()", { run: () => evaluate(context, code) }, { timeout: MILLISECONDS });
  } catch (error) {
    const isLate = Object(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    return { error: isLate ? TOO_LONG : "It ran out of memory." };
  }
}

function evaluate(context: QuickJSContext, code: string): Outcome {
  let ticks = 0;
  context.runtime.setMaxStackSize(STACK_BYTES);
  context.runtime.setInterruptHandler(() => ++ticks > MOST_TICKS);
  let last: QuickJSHandle = context.undefined;
  for (const script of [PRELUDE, code, RESULT]) {
    const result = context.evalCode(script, "program.js", { type: "global" });
    if (result.error) return { error: ticks > MOST_TICKS ? TOO_LONG : describe(context.dump(result.error)) };
    last = result.value;
  }
  if (context.typeof(last) !== "string") return { error: 'It sets no variable named "answer".' };
  const json = context.getString(last);
  return json.length > LONGEST_RESULT ? { error: "Its answer is too long." } : { value: JSON.parse(json) };
}

function describe(thrown: unknown): string {
  if (thrown === null || thrown === "") return "It ran out of memory.";
  return (isRecord(thrown) && thrown.message ? `${thrown.name}: ${thrown.message}` : `It threw ${thrown}`).slice(
    0,
    300,
  );
}

/** Compiled code holds no state, so every instance shares it. */
let compiled: Promise<object> | undefined;

/** The instance is never used again, so nothing in it needs freeing, and no program sees what another left. */
async function newContext(): Promise<QuickJSContext> {
  const [{ newQuickJSWASMModuleFromVariant, newVariant }, release] = await Promise.all([
    import("quickjs-emscripten-core"),
    import("@jitl/quickjs-wasmfile-release-sync"),
  ]);
  // The package describes its CommonJS build, whose default export lies one level deeper.
  const variant = release.default as unknown as QuickJSSyncVariant;
  compiled ??= readFile(createRequire(import.meta.url).resolve("@jitl/quickjs-wasmfile-release-sync/wasm")).then(
    WebAssembly.compile,
  );
  const wasmModule = await compiled;
  const wasmMemory = new WebAssembly.Memory({ initial: 256, maximum: MEGABYTES * 16 });
  return (await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmModule, wasmMemory }))).newContext();
}
