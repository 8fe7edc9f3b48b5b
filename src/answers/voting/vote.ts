import { canonical, isRecord } from "../../core/json.ts";
import type { Vote } from "../../core/result.ts";
import type { AnswerType, Stated } from "../../core/task.ts";
import { isTyped, shapeFor } from "../kinds/schema.ts";
import { isProse } from "../text.ts";
import { isCalls } from "../tool-calls/calls.ts";
import { ANY_SHAPE, columnsOf, sameJson, sameString } from "../typed/equal.ts";
import type { Shape } from "../typed/shape.ts";
import type { Compare } from "./compare.ts";
import { mayBeParaphrase } from "./paraphrase.ts";

/** The samples that gave one answer, by index, in order. */
export type Group = readonly [number, ...number[]];

export interface Ballot<A = unknown> {
  /** The samples that gave the winning answer. It is the answer of the first. */
  readonly winners: Group;
  /** Most votes first. */
  readonly groups: readonly Group[];
  readonly votes: Vote<A>[];
  readonly tie: boolean;
  /** How many samples share each field of the winner, by dotted path. */
  readonly fields?: Record<string, number>;
  /** Each field's tally, with this sample's value first. */
  readonly talliesFor?: (sample: number) => Record<string, Vote[]>;
  /** The groups of each thing that early stopping waits on: the answer, or each field but prose. */
  readonly settling: (readonly Group[])[];
  /** The answers are mostly prose that no other sample repeats. */
  readonly open: boolean;
  /** Texts that code cannot compare, and that a model might find the same. */
  readonly doubts: Doubt[];
}

export interface Doubt {
  /** Empty for whole answers. */
  readonly field: string;
  readonly texts: readonly string[];
}

/** The whole answer, or one field, as each sample gave it. */
interface Column {
  readonly field: string;
  readonly values: readonly unknown[];
  /** Absent where a model has no say in what is the same. */
  readonly shape?: Shape;
  readonly groups: readonly Group[];
}

/**
 * Counts answers by meaning, and picks one that a sample wrote. An object wins by the votes that its fields get. Ties
 * go to the first seen. `paraphrases` are texts that a model has found the same.
 */
export async function vote<A>(
  type: AnswerType<A>,
  samples: readonly Stated<A>[],
  compare: Compare<A>,
  paraphrases: readonly Doubt[] = [],
): Promise<Ballot<A> | undefined> {
  if (samples.length === 0) return undefined;
  const answers = samples.map(({ answer }) => answer);
  const hasCalls = answers.some(isCalls);
  const isText = type.kind === "auto" || type.kind === "text";
  const shape =
    type.isUsers || hasCalls
      ? undefined
      : isTyped(type)
        ? shapeFor(type.shape, compare.question)
        : isText
          ? ANY_SHAPE
          : undefined;
  const fields = shape && isTyped(type) && answers.every(isRecord) ? await fieldsOf(answers, [], shape) : [];
  const spelling = ({ answer, unit = "" }: Stated<A>) =>
    `${unit}\n${typeof answer === "string" ? answer : canonical(answer)}`;
  const read =
    fields.length > 0
      ? fields
      : [{ field: "", values: answers, shape, groups: await group(samples, spelling, compare) }];
  const columns = paraphrases.length > 0 ? await Promise.all(read.map((one) => joined(one, paraphrases))) : read;

  const groupOf = (column: Column, sample: number) => column.groups.find((one) => one.includes(sample));
  const groups =
    fields.length > 0
      ? await group(answers, (_, sample) => columns.map((column) => groupOf(column, sample)?.[0]).join())
      : (columns[0]?.groups ?? []);
  const support = ([sample]: Group) => columns.reduce((sum, column) => sum + (groupOf(column, sample)?.length ?? 0), 0);
  const [winners, runnerUp] = fields.length > 0 ? groups.toSorted((a, b) => support(b) - support(a)) : groups;
  if (!winners) return undefined;

  const counted = fields.length > 0 ? columns.filter((column) => !isFreeText(column)) : columns;
  const hasMajority = winners.length > 1 && winners.length > samples.length / 2;
  const isOpen = (answer: A) => (fields.length > 0 ? counted.length === 0 : type.isOpen?.(answer));
  return {
    winners,
    groups,
    votes: groups.map((one) => ({ ...answerOf(one.map((i) => samples[i] as Stated<A>)), count: one.length })),
    tie: runnerUp?.length === winners.length && (fields.length === 0 || support(runnerUp) === support(winners)),
    ...(fields.length > 0 && {
      fields: Object.fromEntries(columns.map((column) => [column.field, groupOf(column, winners[0])?.length ?? 0])),
      talliesFor: (sample: number) =>
        Object.fromEntries(columns.map((column) => [column.field, tallyOf(column, sample)])),
    }),
    settling: counted.length > 0 ? counted.map((column) => column.groups) : [groups],
    open: !hasMajority && answers.filter(isOpen).length > samples.length / 2,
    get doubts() {
      return columns.flatMap(doubtIn);
    },
  };
}

function tallyOf({ values, groups }: Column, winner: number): Vote[] {
  const tally = (one: Group, sample: number) => ({ answer: values[sample] ?? null, count: one.length });
  return [
    ...groups.filter((one) => one.includes(winner)).map((one) => tally(one, winner)),
    ...groups.filter((one) => !one.includes(winner)).map((one) => tally(one, one[0])),
  ];
}

/** The first sample's answer, with the unit that any sample gave those same digits. */
function answerOf<A>(members: readonly Stated<A>[]): Stated<A> {
  const [first] = members as [Stated<A>];
  return statedOf(members.find(({ answer, unit }) => unit !== undefined && answer === first.answer) ?? first);
}

export function statedOf<A>({ answer, unit }: Stated<A>): Stated<A> {
  return unit === undefined ? { answer } : { answer, unit };
}

/** Groups in which every two members are the same, largest first. With no `same`, only equal spellings are. */
async function group<T>(
  items: readonly T[],
  spelling: (item: T, index: number) => string,
  same?: (a: T, b: T) => boolean | Promise<boolean>,
): Promise<Group[]> {
  const spellings = new Map<string, { item: T; members: number[] }>();
  for (const [index, item] of items.entries()) {
    const key = spelling(item, index);
    const known = spellings.get(key) ?? spellings.set(key, { item, members: [] }).get(key);
    known?.members.push(index);
  }
  const groups: { items: T[]; members: number[] }[] = [];
  for (const { item, members } of [...spellings.values()].sort((a, b) => b.members.length - a.members.length)) {
    let home: (typeof groups)[number] | undefined;
    for (const candidate of same ? groups : []) {
      let fits = !home || candidate.members.length > home.members.length;
      // "5" is both "5 kg" and "5 g", so matching one member is not enough.
      for (const other of candidate.items) {
        const verdict = fits && same?.(other, item);
        fits = verdict instanceof Promise ? await verdict : verdict === true;
      }
      if (fits) home = candidate;
    }
    if (home) {
      home.items.push(item);
      home.members = home.members.concat(members);
    } else groups.push({ items: [item], members });
  }
  return inOrder(groups.map(({ members }) => members));
}

function inOrder(groups: readonly number[][]): Group[] {
  const sorted = groups.map((members) => members.sort((a, b) => a - b) as [number, ...number[]]);
  return sorted.sort((a, b) => b.length - a.length || a[0] - b[0]);
}

/** The fields to vote on, down through nested objects. */
async function fieldsOf(values: readonly unknown[], path: readonly string[], shape: Shape): Promise<Column[]> {
  const inner = values.every((value) => value == null || isRecord(value)) ? columnsOf(values) : [];
  if (inner.length > 0 || path.length === 0) {
    const nested = inner.map(({ name, values }) => fieldsOf(values, [...path, name], shape.at(name)));
    return (await Promise.all(nested)).flat();
  }
  const groups = await group(values, canonical, (a, b) => sameJson(a, b, shape));
  return [{ field: path.join("."), values, shape, groups }];
}

/** Prose that samples do not repeat would never settle, so early stopping does not wait for it. */
function isFreeText({ values, shape, groups }: Column): boolean {
  if (groups.length === 1 || shape?.isLabel) return false;
  const hasProse = (value: unknown): boolean =>
    typeof value === "string"
      ? isProse(value) || /\S \S+ \p{Ll}/u.test(value)
      : Object.values(value ?? {}).some(hasProse);
  return (groups[0]?.length ?? 0) <= values.length / 2 && values.filter(hasProse).length > values.length / 2;
}

const textOf = (value: unknown) => (typeof value === "string" ? value : canonical(value));

function mayMatch({ values, shape }: Column, [a]: Group, [b]: Group): boolean {
  return !!shape && sameJson(values[a], values[b], shape, (x, y) => sameString(x, y) || mayBeParaphrase(x, y));
}

function doubtIn(column: Column): Doubt[] {
  const { field, values, groups } = column;
  const doubted = groups.filter((one) => groups.some((other) => other !== one && mayMatch(column, one, other)));
  const texts = [...new Set(doubted.map(([sample]) => textOf(values[sample])))];
  return texts.length > 1 ? [{ field, texts }] : [];
}

async function joined(column: Column, paraphrases: readonly Doubt[]): Promise<Column> {
  const { field, values, groups } = column;
  const areSame = (a: Group, b: Group) =>
    mayMatch(column, a, b) &&
    paraphrases.some(
      (same) => same.field === field && [a, b].every(([sample]) => same.texts.includes(textOf(values[sample]))),
    );
  const sets = await group(groups, ([sample]) => String(sample), areSame);
  return {
    ...column,
    groups: inOrder(sets.map((set) => set.flatMap((i) => groups[i] ?? []))),
  };
}
