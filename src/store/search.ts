import { CoppiceError } from "../core/errors.ts";

const MOST_WORDS = 32;
const LONGEST_WORD = 200;

/** A quick test on the stored JSON, which spares most rows from being parsed. It also matches the JSON's own keys. */
const MAY_MATCH = "(id || kind || status || ' interrupted ' || caption || progress) LIKE ?";

const MATCHES = `(
  id || ' ' || kind || ' ' || iif(number IN (SELECT value FROM json_each(?)), 'interrupted', status) || ' ' ||
  (caption ->> 'method') || ' ' || (caption ->> 'model') || ' ' || (caption ->> 'question') || ' ' ||
  coalesce(progress ->> 'answer', '')) GLOB ?`;

/** An SQL condition on `runs` that holds where every word of `search` is found, in either case. */
export function matching(search: string, died: () => readonly number[]): { sql: string; values: string[] } {
  const words = search
    .toWellFormed()
    .split(/[\s\0]+/)
    .filter(Boolean);
  if (words.length === 0) return { sql: "true", values: [] };
  if (words.length > MOST_WORDS || words.some((word) => word.length > LONGEST_WORD)) {
    throw new CoppiceError("input", `A search may have ${MOST_WORDS} words of ${LONGEST_WORD} characters. Shorten it.`);
  }
  const dead = JSON.stringify(died());
  return {
    sql: words.map(() => `${MAY_MATCH} AND ${MATCHES}`).join(" AND "),
    values: words.flatMap((word) => [`%${word.replaceAll(/[^a-z0-9]+/gi, "%")}%`, dead, globOf(word)]),
  };
}

/** LIKE ignores the case of ASCII letters only, so each letter is spelled out in both. */
function globOf(word: string): string {
  const letters = [...word].map((letter) => {
    const forms = new Set([letter, letter.toLowerCase(), letter.toUpperCase()].filter((one) => [...one].length === 1));
    return forms.size > 1 || "*?[".includes(letter) ? `[${[...forms].join("")}]` : letter;
  });
  return `*${letters.join("")}*`;
}
