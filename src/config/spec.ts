import { resolve } from "node:path";
import { CoppiceError } from "../core/errors.ts";

const DEEPEST = 8;
const LONGEST = 10_000;
const PATHS = ["corpus", "catalogue", "attributes"];

/** A name with options, such as `fot(tree=react,size=4)`. A plain value is a name with none. */
export interface Spec {
  readonly name: string;
  readonly options?: ReadonlyMap<string, Spec>;
  /** Set for a list, such as `(tot,mctsr)`, which has no name. */
  readonly items?: readonly Spec[];
}

const WORD = /\s*(?:("(?:[^"\\]|\\.)*")|'([^']*)'|([^\s(),="']+))\s*/y;

export function parseSpec(text: string): Spec {
  if (text.length > LONGEST) throw new CoppiceError("input", `A method spec may have ${LONGEST} characters at most.`);
  let at = 0;

  const fail = (problem: string): never => {
    const advice = "Write it as name(option=value,option=value), in quotes for the shell.";
    throw new CoppiceError("input", `In the spec "${text}", ${problem} at character ${at + 1}. ${advice}`);
  };
  const take = (sign: string): boolean => {
    if (text[at] !== sign) return false;
    at++;
    while (/\s/.test(text[at] ?? "")) at++;
    return true;
  };
  const word = (what: string): string => {
    WORD.lastIndex = at;
    const [, doubled, single, bare] = WORD.exec(text) ?? fail(`expected ${what}`);
    at = WORD.lastIndex;
    return doubled?.slice(1, -1).replaceAll(/\\(["\\])/g, "$1") ?? single ?? bare ?? "";
  };
  const value = (depth: number): Spec => {
    if (!take("(")) return spec(depth);
    const items = [spec(depth)];
    while (take(",")) items.push(spec(depth));
    return take(")") ? { name: "", items } : fail('expected "," or ")"');
  };
  const spec = (depth: number): Spec => {
    const name = word(depth === 1 ? "a method's name" : "a value");
    if (!take("(")) return { name };
    if (depth > DEEPEST) throw new CoppiceError("input", `A method spec may nest ${DEEPEST} deep at most.`);
    const options = new Map<string, Spec>();
    while (!take(")")) {
      const key = word('an option or ")"');
      if (options.has(key)) fail(`"${key}" is set a second time`);
      if (!take("=")) fail(`expected "=" after "${key}"`);
      options.set(key, value(depth + 1));
      if (!take(",") && text[at] !== ")") fail('expected "," or ")"');
    }
    return { name, options };
  };

  const whole = spec(1);
  return at < text.length ? fail("expected the end") : whole;
}

/** The options of a task or a tool, which are all text. Those that are paths start at `folder`. */
export function plainOptions({ name, options = new Map() }: Spec, folder: string): Record<string, string> {
  const entries = [...options].map(([key, value]) => {
    if (value.items || value.options) {
      throw new CoppiceError("input", `${name}'s ${key} is a plain value. If it has brackets, put it in quotes.`);
    }
    return [key, PATHS.includes(key) ? resolve(folder, value.name) : value.name];
  });
  return Object.fromEntries(entries);
}
