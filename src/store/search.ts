import { CoppiceError } from "../core/errors.ts";

const MOST_WORDS = 32;
const LONGEST_WORD = 200;

/** An SQL condition on `runs`, and the values of its parameters in order. */
interface Condition {
  readonly sql: string;
  readonly values: readonly string[];
}

const CAPTION = "(caption ->> 'method') || ' ' || (caption ->> 'model') || ' ' || (caption ->> 'question')";
/** A caption has only the start of a long question, and then ends with an ellipsis. */
const IS_CUT = `instr(caption, '…"') > 0`;
const QUESTION = `SELECT group_concat(atom, ' ') FROM json_tree((
  SELECT value FROM json_each(header, '$.problem.messages') WHERE value ->> 'role' = 'user' ORDER BY key DESC LIMIT 1
)) WHERE key IN ('content', 'text')`;
const ANSWER = "progress ->> 'answer'";
const STATUS = "iif(number IN (SELECT value FROM json_each(?)), 'interrupted', status)";

function wordsOf(search: string): string[] {
  const words = search
    .toWellFormed()
    .split(/[\s\0]+/)
    .filter(Boolean);
  if (words.length > MOST_WORDS || words.some((word) => word.length > LONGEST_WORD)) {
    throw new CoppiceError("input", `A search may have ${MOST_WORDS} words of ${LONGEST_WORD} characters. Shorten it.`);
  }
  return words;
}

/** Holds where every word of `search` is in one of these SQL texts, in either case. */
export function hasWords(search: string, texts: readonly string[]): Condition {
  const found = (word: string) => texts.map((text) => holds(plain(text), word));
  return joined("AND", [plain("true"), ...wordsOf(search).map((word) => joined("OR", found(word)))]);
}

/** Holds where every word of `search` is found, in either case. `died` lists the runs that only seem to be running. */
export function matching(search: string, died: () => readonly number[]): Condition {
  const words = wordsOf(search);
  if (words.length === 0) return { sql: "true", values: [] };
  // Finding them reads every row, and most searches do not depend on them.
  const dead = words.some(tellsLiveFromDead) ? JSON.stringify(died()) : undefined;
  const status = dead === undefined ? plain("status") : { sql: STATUS, values: [dead] };
  const found = (word: string): Condition =>
    joined("OR", [
      holds(plain("id"), word),
      holds(plain("kind"), word),
      holds(status, word),
      joined("AND", [mayHold("caption", word), holds(plain(CAPTION), word)]),
      joined("AND", [mayHold("progress", word), holds(plain(ANSWER), word)]),
      inLongQuestion(word),
    ]);
  return joined("AND", words.map(found));
}

function inLongQuestion(word: string): Condition {
  const { sql, values } = joined("AND", [mayHold("header", word), holds(plain(QUESTION), word)]);
  return {
    sql: `(${IS_CUT} AND EXISTS (SELECT 1 FROM details WHERE details.number = runs.number AND ${sql}))`,
    values,
  };
}

function tellsLiveFromDead(word: string): boolean {
  return "running interrupted".includes(word.toLowerCase());
}

/** A quick test on stored JSON, which spares most rows from being parsed. It also passes on the JSON's own keys. */
function mayHold(column: string, word: string): Condition {
  return { sql: `${column} LIKE ?`, values: [`%${word.replaceAll(/[^A-Za-z0-9\p{Lo}]+/gu, "%")}%`] };
}

/** LIKE is many times quicker than GLOB, but ignores the case of ASCII letters only. So GLOB checks what it passes. */
function holds(text: Condition, word: string): Condition {
  const letters = [...word];
  const isExact = (letter: string): boolean => letter < "\x80" || formsOf(letter).length === 1;
  const like = letters.map((letter) => (isExact(letter) ? letter.replace(/[%_\\]/, "\\$&") : "_")).join("");
  const roughly = { sql: `(${text.sql}) LIKE ? ESCAPE '\\'`, values: [...text.values, `%${like}%`] };
  if (letters.every(isExact)) return roughly;
  const glob = letters.map(anyCase).join("");
  return joined("AND", [roughly, { sql: `(${text.sql}) GLOB ?`, values: [...text.values, `*${glob}*`] }]);
}

function formsOf(letter: string): string[] {
  return [...new Set([letter, letter.toLowerCase(), letter.toUpperCase()])].filter((form) => [...form].length === 1);
}

function anyCase(letter: string): string {
  const forms = formsOf(letter);
  return forms.length > 1 || "*?[".includes(letter) ? `[${forms.join("")}]` : letter;
}

function plain(sql: string): Condition {
  return { sql, values: [] };
}

function joined(operator: "AND" | "OR", parts: readonly Condition[]): Condition {
  return {
    sql: `(${parts.map(({ sql }) => sql).join(` ${operator} `)})`,
    values: parts.flatMap(({ values }) => values),
  };
}
