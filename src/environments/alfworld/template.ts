import type { Command } from "./game.ts";
import type { Piece } from "./phrase.ts";

/** The place of a name in a command. */
export interface Slot {
  /** The action's parameter that goes there, where the template plainly names one. */
  readonly parameter?: string;
  readonly type: string;
}

export function partsOf({ template, parameters }: Command): (string | Slot)[] {
  return template.map((piece) => {
    if (typeof piece === "string") return piece;
    const variable = variableNamedBy(piece);
    const parameter = parameters.find(({ name }) => name === variable);
    return { parameter: parameter?.name, type: parameter?.type ?? "object" };
  });
}

/** What `text` gives for each parameter, if it has the command's form. */
export function namesIn(text: string, command: Command): Map<string, string> | undefined {
  const parts = partsOf(command);
  const names = new Map<string, string>();
  let at = 0;
  for (const [i, part] of parts.entries()) {
    if (typeof part === "string") {
      if (!text.startsWith(part, at)) return undefined;
      at += part.length;
      continue;
    }
    const next = parts[i + 1];
    const end = typeof next === "string" ? text.indexOf(next, at) : text.length;
    if (end <= at) return undefined;
    if (part.parameter) names.set(part.parameter, text.slice(at, end));
    at = end;
  }
  return at === text.length ? names : undefined;
}

function variableNamedBy(piece: Piece): string | undefined {
  if (typeof piece === "string" || piece.kind === "rule") return undefined;
  if (piece.kind === "each") return variableNamedBy(piece.item);
  const [operand, ...others] = piece.sums[0] ?? [];
  const isName = typeof operand === "object" && operand.attribute === "name" && others.length === 0;
  return isName ? operand.variable : undefined;
}
