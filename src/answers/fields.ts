import { canonical, isRecord } from "../core/json.ts";
import type { AnswerType, Reading } from "../core/task.ts";
import type { Ballot } from "./ballot.ts";
import { type Group, isTied, tally } from "./tally.ts";
import { countWords, isProse } from "./text.ts";
import { valueKey, withoutProse } from "./values.ts";

/** An answer type whose objects can be put together from several samples, because it can validate the result. */
export interface StructuredType<A> extends AnswerType<A> {
  /** What the model wrote for this answer, before defaults and transforms. */
  inputOf(answer: A): unknown;
  validate(input: unknown): Promise<Reading<A>>;
}

export function isStructured<A>(type: AnswerType<A>): type is StructuredType<A> {
  return "inputOf" in type && "validate" in type;
}

type Path = readonly string[];

interface Field {
  readonly path: Path;
  /** What each sample votes for. */
  readonly keys: readonly string[];
  readonly groups: readonly Group[];
  /** The first sample with the winning value. */
  readonly donor: number;
}

export async function voteByField<A>(type: StructuredType<A>, answers: readonly A[]): Promise<Ballot<A>> {
  const fields = fieldsOf(answers, [], type.schema);
  const support = (field: Field, sample: number) => field.keys.filter((key) => key === field.keys[sample]).length;
  const wins = answers.map((_, sample) => fields.filter(({ keys, donor }) => keys[sample] === keys[donor]).length);
  const closest = wins.indexOf(Math.max(...wins));
  const wholes = tally(answers.map((_, sample) => JSON.stringify(fields.map(({ keys }) => keys[sample]))));

  const lost = fields.filter(({ keys, donor }) => keys[closest] !== keys[donor]);
  const assembled = await assemble(type, answers, closest, lost);
  const commonest = wholes.filter(({ count }) => count === wholes[0]?.count).map(({ first }) => first);
  const winner = assembled ? closest : (commonest.toSorted((a, b) => (wins[b] ?? 0) - (wins[a] ?? 0))[0] ?? 0);

  const shares = fields.map((field) => {
    return [field.path.join("."), support(field, assembled ? field.donor : winner) / answers.length] as const;
  });
  const open = fields.length === 0;
  const texts = open ? tally(answers.map(valueKey)) : wholes;
  const first = open ? (texts[0]?.first ?? 0) : winner;
  const leading = (texts[0]?.count ?? 0) / answers.length;
  return {
    answer: assembled && !open ? assembled.answer : (answers[first] as A),
    winner: first,
    agreement: open ? leading : Math.min(...shares.map(([, share]) => share)),
    votes: texts.map((group) => ({ answer: answers[group.first] as A, count: group.count })),
    tie: assembled && !open ? fields.some(({ groups }) => isTied(groups)) : isTied(texts),
    fieldAgreement: Object.fromEntries(shares),
    contests: (open ? [texts] : fields.map(({ groups }) => groups)).map((groups) => groups.map(({ count }) => count)),
    open: open && (answers.length === 1 || leading <= 0.5) && canonical(answers[first]) !== "{}",
  };
}

/** The fields to vote on, from each sample's value at `path`. Free text is left out. */
function fieldsOf(values: readonly unknown[], path: Path, schema: unknown): Field[] {
  const records = values.filter(isRecord);
  if (records.length > values.length / 2) {
    const names = new Set(records.flatMap((record) => Object.keys(record)));
    return [...names].flatMap((name) => {
      const inner = values.map((value) => valueAt(value, [name]));
      return fieldsOf(inner, [...path, name], valueAt(schema, ["properties", name]));
    });
  }
  if (!isConstrained(schema) && isFreeText(values)) return [];
  const keys = values.map((value) => valueKey(typeof value === "object" ? withoutProse(value) : value));
  const groups = tally(keys);
  return [{ path, keys, groups, donor: groups[0]?.first ?? 0 }];
}

function isConstrained(schema: unknown): boolean {
  if (!isRecord(schema)) return false;
  const isLimited = ["enum", "const", "pattern", "format"].some((keyword) => keyword in schema);
  return isLimited || (Array.isArray(schema.anyOf) && schema.anyOf.some(isConstrained));
}

/** Sentences are free text, and so are phrases that no two samples share. A name or an id is voted on. */
function isFreeText(values: readonly unknown[]): boolean {
  const given = values.filter((value) => value !== undefined && value !== null);
  const parts = given.flat();
  if (parts.length === 0 || !parts.every((part) => typeof part === "string")) return false;
  if (parts.filter(isProse).length >= parts.length / 2) return true;
  const phrases = parts.filter((part) => countWords(part) >= 3 && /\s\p{Ll}/u.test(part));
  const distinct = new Set(given.map(valueKey)).size;
  return phrases.length >= parts.length / 2 && distinct > 1 && distinct > given.length * 0.75;
}

/** The closest sample with the fields that it lost replaced, if the schema accepts that. */
async function assemble<A>(type: StructuredType<A>, answers: readonly A[], closest: number, lost: readonly Field[]) {
  if (lost.length === 0) return { answer: answers[closest] as A };
  const combine = (samples: readonly unknown[]) =>
    lost.reduce((value, { path, donor }) => withValue(value, path, valueAt(samples[donor], path)), samples[closest]);
  const expected = canonical(combine(answers));
  const reading = await type.validate(combine(answers.map((answer) => type.inputOf(answer))));
  // A transform may rename or derive fields, and then the result need not be what was voted for.
  return "answer" in reading && canonical(reading.answer) === expected ? reading : undefined;
}

function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined), root);
}

/** A copy with one value set, or removed when it is undefined. */
function withValue(root: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const copy = { ...(isRecord(root) && root), [key]: withValue(valueAt(root, [key]), rest, value) };
  return Object.fromEntries(Object.entries(copy).filter(([, field]) => field !== undefined));
}
