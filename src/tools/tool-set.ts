import { CoppiceError } from "../core/errors.ts";
import { isRecord } from "../core/json.ts";
import type { Tool } from "../core/tool.ts";
import { type AiSdkTool, fromAiSdk, isAiSdkTool } from "./ai-sdk.ts";
import { checkTool } from "./check.ts";

/** Tools as users give them: a list, or a record whose keys name them. */
export type Tools = readonly Tool[] | Readonly<Record<string, Tool | AiSdkTool>>;

/** One checked list from any number of sets. */
export function toolsOf(...sets: readonly (Tools | undefined)[]): readonly Tool[] {
  const tools = [...new Set(sets.flatMap((set) => (set === undefined ? [] : listOf(set))))];
  const twice = tools.find((tool, i) => tools.findIndex(({ name }) => name === tool.name) !== i);
  if (twice) {
    const advice = 'Rename one, or give its MCP server a "prefix".';
    throw new CoppiceError("input", `Two tools are named "${twice.name}". ${advice}`);
  }
  return tools;
}

function listOf(set: unknown): readonly Tool[] {
  if (Array.isArray(set)) return set.map((tool) => toolOf(tool));
  if (!isRecord(set)) throw notTools(set, "Tools are a list, or a record of name to tool");
  if (typeof set.run === "function" || typeof set.execute === "function") {
    throw new CoppiceError("input", "That is one tool. Put it in a list, or in a record under its name.");
  }
  if (Array.isArray(set.tools) && typeof set.close === "function") {
    throw new CoppiceError("input", 'That is a connection to an MCP server. Give its "tools".');
  }
  return Object.entries(set).map(([name, tool]) => toolOf(tool, name));
}

function toolOf(given: unknown, key?: string): Tool {
  if (typeof given !== "object" || given === null || Array.isArray(given) || given instanceof Promise) {
    throw notTools(given, `${key === undefined ? "Each of the tools" : `"${key}"`} must be what defineTool returns`);
  }
  if (!("run" in given) && isAiSdkTool(given)) {
    if (key !== undefined) return fromAiSdk(key, given);
    throw new CoppiceError("input", "An AI SDK tool has no name of its own. Give tools as a record: { weather }.");
  }
  const tool =
    key === undefined || ("name" in given && given.name === key) ? given : withChanges(given as Tool, { name: key });
  checkTool(tool);
  return tool;
}

/** A copy with these changes. A plain spread would lose the methods of a class, its guard among them. */
export function withChanges(tool: Tool, changes: Partial<Tool>): Tool {
  const methods = (["run", "validate", "requireApproval"] as const).flatMap((field) => {
    const value = tool[field];
    return typeof value === "function" && !Object.hasOwn(tool, field) ? [[field, value.bind(tool)]] : [];
  });
  return { ...tool, ...Object.fromEntries(methods), ...changes };
}

function notTools(given: unknown, rule: string): CoppiceError {
  return new CoppiceError("input", `${rule}, not ${mistakeIn(given)}`);
}

function mistakeIn(given: unknown): string {
  if (typeof given === "string") {
    return 'a name. On the command line, name a tool with --tool, outside the method\'s spec. In code, import it from "coppice/tools".';
  }
  if (given instanceof Promise) return "a promise. Await it.";
  if (Array.isArray(given)) return "a list. Spread it with three dots.";
  return `a value of type ${given === null ? "null" : typeof given}.`;
}
