import { CoppiceError } from "../core/errors.ts";
import type { Tool } from "../core/tool.ts";
import { badTool, objectSchema } from "./input.ts";

/** What every provider accepts. */
const NAME = /^[\w-]{1,64}$/;

const FIELD_TYPES = {
  description: ["string"],
  readOnly: ["boolean"],
  repeatable: ["boolean"],
  requireApproval: ["boolean", "function"],
};

/** Refuses a tool that would otherwise fail in the middle of a run. */
export function checkTool(tool: Partial<Record<keyof Tool, unknown>>): asserts tool is Tool {
  const { name, run, parameters, timeoutSeconds } = tool;
  if (typeof name !== "string") throw new CoppiceError("input", 'A tool has no "name". Give it one.');
  if (!NAME.test(name)) throw badTool(name, "needs another name: 1 to 64 ASCII letters, digits, _ or -.");
  if (name.toLowerCase() === "finish") throw badTool(name, "has the name by which an agent answers. Rename it.");
  if (typeof run !== "function") throw badTool(name, 'has no "run" function. Make it with defineTool.');
  if (parameters === undefined) throw badTool(name, 'has no "parameters". Make it with defineTool.');
  objectSchema(name, parameters);
  checkApproval(name, tool);
  for (const [field, types] of Object.entries(FIELD_TYPES)) {
    const value = tool[field as keyof Tool];
    if (value !== undefined && !types.includes(typeof value)) {
      throw badTool(name, `needs a ${types.join(" or a ")} as its "${field}", not a value of type ${typeof value}.`);
    }
  }
  if (timeoutSeconds !== undefined && !(typeof timeoutSeconds === "number" && timeoutSeconds > 0)) {
    throw badTool(name, `needs a number above 0 as its "timeoutSeconds", not ${timeoutSeconds}.`);
  }
}

/** A plain object may have fields of its own, but a misnamed guard would leave the tool with none. */
export function checkApproval(name: string, tool: { readonly requireApproval?: unknown }): void {
  if (tool.requireApproval !== undefined) return;
  const slip = Object.entries(tool).find(([field, value]) => /approval/i.test(field) && value);
  if (slip) throw badTool(name, `has "${slip[0]}", which would guard nothing. Name it "requireApproval".`);
}
