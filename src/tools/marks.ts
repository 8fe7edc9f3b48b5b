import { refuseUnknown } from "../core/suggest.ts";
import type { Tool } from "../core/tool.ts";
import { type Tools, toolsOf, withChanges } from "./tool-set.ts";

/** Each is a list of names, or true for every tool. */
interface Marks {
  readonly requireApproval?: boolean | readonly string[];
  readonly readOnly?: boolean | readonly string[];
}

const MARKS = ["requireApproval", "readOnly"] as const;

/** Requires approval for tools that you did not write, or vouches that they change nothing. It removes no mark. */
export function markTools(given: Tools, marks: Marks): readonly Tool[] {
  refuseUnknown("mark", Object.keys(marks), MARKS);
  const tools = toolsOf(given);
  const [asks, reads] = MARKS.map((mark) => toolsNamed(tools, marks[mark] ?? false));
  return tools.map((tool) => {
    const asking = asks?.includes(tool) ? withChanges(tool, { requireApproval: true }) : tool;
    return reads?.includes(tool) ? withChanges(asking, { readOnly: true }) : asking;
  });
}

/** A name that matches nothing is refused, since a slip would leave a tool unguarded. */
export function toolsNamed(tools: readonly Tool[], names: boolean | readonly string[]): readonly Tool[] {
  if (typeof names === "boolean") return names ? tools : [];
  const known = tools.map(({ name }) => name);
  const wanted = [names].flat();
  refuseUnknown("tool", wanted, known);
  return tools.filter(({ name }) => wanted.includes(name));
}
