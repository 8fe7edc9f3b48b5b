import { CoppiceError } from "../../core/errors.ts";
import type { Tool } from "../../core/tool.ts";

/** Tools as users give them. */
export type Tools = readonly Tool[];

/** One checked list from any number of sets. */
export function toolsOf(...sets: readonly (Tools | undefined)[]): readonly Tool[] {
  const tools = [...new Set(sets.flatMap((set) => set ?? []))];
  const twice = tools.find((tool, i) => tools.findIndex(({ name }) => name === tool.name) !== i);
  if (twice) throw new CoppiceError("input", `Two tools are named "${twice.name}". Rename one.`);
  return tools;
}
