import { readArguments } from "../../answers/tool-calls/tool-arguments.ts";
import { untilAborted } from "../../core/abort.ts";
import type { Observed } from "../../core/environment.ts";
import { messageOf } from "../../core/errors.ts";
import { canonical, type Json, type JsonObject, parseStrictly } from "../../core/json.ts";
import type { ToolCall, ToolDefinition } from "../../core/model.ts";
import { LONGEST_TIMER_MS } from "../../core/supervise.ts";
import type { Effect, Tool, ToolUse } from "../../core/tool.ts";
import type { Episode } from "./episode.ts";
import { ACT_TOOL, soleParameter } from "./prompts.ts";

const TIMEOUT_SECONDS = 60;
/** Models that learnt LangChain's form answer with an action of the second name. */
const FINISHING = ["finish", "Final Answer"];

/** Splits `name[input]`, and the other ways in which models write a call. */
export function splitCall(action: string): { name: string; written: string } {
  const [, name = "", rest = ""] = /^([\w.-]*)\s*(.*)$/s.exec(action.trim()) ?? [];
  const closing = { "[": "]", "(": ")" }[rest.charAt(0)];
  const end = closing ? rest.lastIndexOf(closing) : -1;
  // An input whose bracket never closes was cut short, and half an input is not what was meant.
  if (closing && end < 0) return { name: "", written: "" };
  return { name, written: (closing ? rest.slice(1, end) : rest.replace(/^:/, "")).trim() };
}

/** A call as an action of the text protocol. One that could not be read is an empty action. */
export function actionFor({ world }: Episode, { name, arguments: input }: Omit<ToolCall, "id">): string {
  const action = world && name === ACT_TOOL.name && readArguments(input, ACT_TOOL.parameters)?.action;
  if (typeof action === "string") return action;
  return name && `${FINISHING.includes(name) ? "finish" : name}[${input}]`;
}

/** The names that an agent may call. */
export function actionNames({ tools, world }: Episode): string[] {
  return [...tools.map(({ name }) => name), ...(world ? [ACT_TOOL.name] : FINISHING)];
}

export function toolFor(tools: readonly Tool[], action: string): Tool | undefined {
  const { name } = splitCall(action);
  return (
    tools.find((tool) => tool.name === name) ?? tools.find((tool) => tool.name.toLowerCase() === name.toLowerCase())
  );
}

/** Whether an action is an attempt at a call, good or bad, and not a sentence. */
export function isCall(tools: readonly Tool[], action: string): boolean {
  return !/^[^\s[({]+ [^[({]/.test(action) || toolFor(tools, action) !== undefined;
}

/** A tool's input from the model's text: its arguments, or the bare value of its one parameter. */
function inputIn(tool: ToolDefinition, written: string): JsonObject | undefined {
  const input = readArguments(written, tool.parameters);
  const sole = soleParameter(tool);
  if (!sole || written.startsWith("{") || typeof input?.[sole] === "string") return input;
  return Object.keys(input ?? {}).length > 1 ? input : { [sole]: bareValue(sole, written) };
}

/** The input of a call, once the tool has accepted it. */
export async function inputFor(tool: Tool, written: string): Promise<Json> {
  const input = inputIn(tool, written);
  if (!input) throw new Error(`It takes a JSON object that matches ${canonical(tool.parameters)}`);
  await tool.validate?.(input);
  return input;
}

/** A call of a tool. Whatever the tool does, the model gets an observation of bounded size. */
export function toolEffect(tool: Tool, input: Json, characters: number): Effect<Observed> {
  const { name, requireApproval, readOnly = false, repeatable = readOnly } = tool;
  const action = `${name}[${canonical(input)}]`;
  return {
    name,
    input,
    repeatable,
    changesWorld: !readOnly || !repeatable,
    withheld(results) {
      const made = (results as readonly Partial<Observed>[]).map((one) => `${one?.action} gave: ${one?.observation}`);
      const notice = "This call was not made, because this work was done before. Do not make it again.";
      return { action, observation: clipped([notice, ...made].join("\n"), characters) };
    },
    requireApproval: (use) =>
      typeof requireApproval === "function" ? requireApproval(input, use) : requireApproval === true,
    denied({ cutOff }) {
      const observation = cutOff
        ? "The call was cut off, and it is not known whether it took effect. Do not make it again."
        : "The user refused this call. Do not make it again.";
      return { action, observation, fault: "nothing" };
    },
    async perform(use) {
      try {
        const result = await inTime(tool, input, use);
        const text = typeof result === "string" ? result : (JSON.stringify(result, withBigInts) ?? "");
        return { action, observation: clipped(text, characters) || "Done. There was no output." };
      } catch (error) {
        return { action, observation: clipped(`${name} failed: ${messageOf(error)}`, characters), fault: "nothing" };
      }
    },
  };
}

export function clipped(text: string, characters: number): string {
  if (text.length <= characters) return text;
  return `${text.slice(0, characters).toWellFormed()}\n[${text.length - characters} more characters were cut.]`;
}

async function inTime(tool: Tool, input: Json, use: ToolUse): Promise<unknown> {
  const { timeoutSeconds = TIMEOUT_SECONDS, repeatable = tool.readOnly } = tool;
  const late = new AbortController();
  const caution = repeatable ? "" : " It may still have taken effect. Do not make the call again.";
  const reason = new Error(`it gave no result in ${timeoutSeconds} s.${caution}`);
  const timer = setTimeout(() => late.abort(reason), Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS));
  const signal = AbortSignal.any([use.signal, late.signal]);
  try {
    return await untilAborted(signal, () => tool.run(input, { ...use, signal }));
  } finally {
    clearTimeout(timer);
  }
}

function bareValue(parameter: string, written: string): string {
  const named = written.startsWith(parameter) && /^\s*[=:]/.test(written.slice(parameter.length));
  const value = named ? written.slice(parameter.length).replace(/^\s*[=:]\s*/, "") : written;
  const quoted = parseStrictly(value);
  return typeof quoted === "string" ? quoted : value.replace(/^'([^']*)'$/, "$1");
}

function withBigInts(_key: string, value: unknown): unknown {
  return typeof value === "bigint" ? String(value) : value;
}
