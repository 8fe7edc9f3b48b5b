import { z } from "zod";
import { parseStrictly } from "../../core/json.ts";
import { quote } from "../../files/problem.ts";
import type { Atom } from "./formula.ts";
import { badGame } from "./limits.ts";
import { type Phrase, readPhrase, readQuery } from "./phrase.ts";

/** The first alternative whose condition holds is rendered. */
export type Rules = ReadonlyMap<string, readonly { readonly condition: readonly Atom[]; readonly phrase: Phrase }[]>;

/** What the player types for an action, and what the game replies. */
export interface Wording {
  readonly template: Phrase;
  readonly feedback: Phrase;
}

export interface Grammar {
  readonly rules: Rules;
  /** By the action's name, in lower case. */
  readonly wordings: ReadonlyMap<string, Wording>;
}

const TOKEN = /""".*?"""|"[^"]*"|#[^\n]*|::|[\w/-]+|\S/gs;
const table = z.record(z.string(), z.array(z.object({ rhs: z.string(), condition: z.string().optional() })));

/** Reads TextWorld's format: `grammar :: """JSON""";` and `action NAME { template :: "…"; feedback :: "…"; }`. */
export function readGrammar(text: string): Grammar {
  const tokens = (text.match(TOKEN) ?? []).filter((token) => !token.startsWith("#")).reverse();
  const tables: string[] = [];
  const wordings = new Map<string, Wording>();

  function take(wanted: RegExp, what: string): string {
    const token = tokens.pop();
    if (token !== undefined && wanted.test(token)) return token;
    throw badGame(`its grammar ${token === undefined ? "ends" : `has ${quote(token)}`} where ${what} belongs`);
  }

  function field(): [name: string, value: string] {
    const name = take(/^\w+$/, "a name");
    take(/^::$/, '"::"');
    const string = take(/^".*"$/s, "quoted text");
    take(/^;$/, '";"');
    const value = string.startsWith('"""') ? string.slice(3, -3) : string.slice(1, -1);
    if (name === "grammar") tables.push(value);
    return [name, value];
  }

  function action(): void {
    tokens.pop();
    const name = take(/^[\w/-]+$/, "the name of an action");
    take(/^\{$/, '"{"');
    const fields = new Map<string, string>();
    while (tokens.at(-1) !== "}") fields.set(...field());
    tokens.pop();
    const [template, feedback] = [fields.get("template"), fields.get("feedback")];
    if (!template || feedback === undefined) throw badGame(`the action ${quote(name)} needs a template and feedback`);
    wordings.set(name.toLowerCase(), { template: readPhrase(template), feedback: readPhrase(feedback) });
  }

  while (tokens.length > 0) {
    if (tokens.at(-1) === "action") action();
    else field();
  }
  return { rules: new Map(tables.flatMap(rulesIn)), wordings };
}

function rulesIn(json: string) {
  const lines = json.split("\n").filter((line) => !line.trimStart().startsWith("#"));
  const { data } = table.safeParse(parseStrictly(lines.join("\n")));
  if (!data) throw badGame(`its grammar has ${quote(json.trim())} where a JSON table of rules belongs`);
  return Object.entries(data).map(([name, alternatives]) => {
    const read = alternatives.map(({ rhs, condition }) => ({
      condition: condition ? readQuery(condition) : [],
      phrase: readPhrase(rhs),
    }));
    return [name, read] as const;
  });
}
