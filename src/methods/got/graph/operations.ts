import { CoppiceError } from "../../../core/errors.ts";
import type { Context, Judge } from "../../../core/method.ts";
import type { Thought } from "../../../core/thought.ts";
import { PERFECT } from "../../judges.ts";
import { promptRoom } from "../fit.ts";
import type { Action, Sampling, Selection, State } from "../hints.ts";
import { splitByTask } from "../split.ts";
import { isAttempt } from "./steps.ts";

/** A thought, with what operations have noted about it. */
export interface Item {
  readonly thought: Thought<State>;
  readonly score?: number;
  readonly feedback?: string;
  readonly valid?: boolean;
}

/** How one operation draws. */
export interface DrawSpec extends Omit<Sampling<unknown>, "until"> {
  readonly id: string;
  readonly action: Action;
  readonly until?: Judge<State>;
}

const thoughtsOf = (items: readonly Item[]) => items.map(({ thought }) => thought);

export async function generate(cx: Context, items: readonly Item[], drawSpec: DrawSpec): Promise<Item[]> {
  const drawn = items.map(async (item) => {
    const { thought } = item;
    if (drawSpec.until && isAttempt(thought.value) && (await anyPerfect(cx, [thought], drawSpec.until))) return [item];
    return sample(await cx.with({}), [item], inherited(thought.value), drawSpec);
  });
  return (await Promise.all(drawn)).flat();
}

/** `missing` names the inputs that gave no thought. */
export async function aggregate(cx: Context, items: readonly Item[], missing: readonly string[], drawSpec: DrawSpec) {
  if (items.length === 0) return [];
  const states = items.map(({ thought }) => thought.value);
  const union = <T>(lists: readonly (readonly T[] | undefined)[]): T[] | undefined => {
    const all = [...new Set(lists.flatMap((list) => list ?? []))];
    return all.length > 0 ? all : undefined;
  };
  const state = {
    input: [...new Set(states.map(({ input }) => input))].join("\n\n"),
    parts: union(states.map(({ parts }) => parts)),
    missing: union([missing, ...states.map((one) => one.missing)]),
  };
  if (missing.length > 0) cx.warn(`"${drawSpec.id}" goes without "${missing.join('", "')}", which gave nothing.`);
  return sample(cx, items, state, drawSpec);
}

/** A thought whose repair fails stays as it was. */
export async function improve(cx: Context, item: Item, action: Action, key: string): Promise<Item[]> {
  const { thought, feedback } = item;
  const better = await action(cx, { inputs: [thought], state: inherited(thought.value), draw: { key }, feedback });
  return better.length > 0 ? better.map((one) => ({ thought: one })) : [item];
}

export async function score(cx: Context, items: readonly Item[], judge: Judge<State>): Promise<Item[]> {
  const scores = await cx.score(thoughtsOf(items), judge);
  return items.map((item, i) => ({ ...item, score: scores[i]?.value, feedback: scores[i]?.feedback }));
}

export async function validateAndImprove(
  cx: Context,
  first: Item,
  judge: Judge<State>,
  { id, action, retries = 0 }: DrawSpec,
) {
  let item = first;
  for (let tries = 0; ; tries++) {
    const [verdict] = await cx.score([item.thought], judge);
    // A thought that could not be validated has not failed.
    item = { ...item, valid: verdict && verdict.value >= PERFECT, feedback: verdict?.feedback };
    if (item.valid !== false || tries === retries || cx.stopped) return item;
    [item = item] = await improve(cx, item, action, `${id} ${tries + 1}`);
  }
}

/** Best first. Ties go to the earlier thought, and one with no score ranks last. */
export function ranked(items: readonly Item[], higherIsBetter = true): Item[] {
  const merit = ({ score }: Item) => (score === undefined ? -Number.MAX_VALUE : higherIsBetter ? score : -score);
  return items.toSorted((a, b) => merit(b) - merit(a));
}

export function keepBestN(cx: Context, items: readonly Item[], n: number, higherIsBetter?: boolean): Item[] {
  const distinct = [...new Map(items.map((item) => [item.thought.id, item])).values()];
  const order = ranked(distinct, higherIsBetter);
  cx.prune(
    thoughtsOf(order.slice(n)),
    n === 1 ? "Not the best by its score." : `Not among the best ${n} by its score.`,
  );
  return order.slice(0, n);
}

export function keepValid(cx: Context, items: readonly Item[]): Item[] {
  if (items.some(({ valid }) => valid === undefined))
    cx.warn("keepValid let through thoughts that were not validated.");
  cx.prune(thoughtsOf(items.filter(({ valid }) => valid === false)), "It was found invalid.");
  return items.filter(({ valid }) => valid !== false);
}

export function selector(cx: Context, items: readonly Item[], id: string, select: Selection<unknown>): Item[] {
  if (typeof select === "object") return select.flatMap((position) => items[position] ?? []);
  if (items.length === 0) return [];
  if (select === "split") {
    return items.flatMap(({ thought }) =>
      splitByTask(cx.task, thought.value.input, promptRoom(cx) / 2).map((input, i) => ({
        thought: cx.derive(thought, id, { input, parts: [i + 1] }, i),
      })),
    );
  }
  const states = items.map(({ thought }) => thought.value);
  const chosen = select(states, (message) => cx.warn(message));
  if (!Array.isArray(chosen) || chosen.some((state) => typeof state?.input !== "string")) {
    throw new CoppiceError("method", `The selector "${id}" must return a list of states, each with an "input".`);
  }
  return chosen.map(
    (state, i) => items[states.indexOf(state)] ?? { thought: cx.derive(thoughtsOf(items), id, state, i) },
  );
}

/** All the samples at once, or with `until` in waves that double. */
async function sample(cx: Context, items: readonly Item[], state: State, drawSpec: DrawSpec): Promise<Item[]> {
  const { id, action, until, samples = 1, wave = 1, retries = 0 } = drawSpec;
  const assignment = { inputs: thoughtsOf(items), state, feedback: items[0]?.feedback };
  const thoughts: Thought<State>[] = [];
  let drawn = 0;
  while (drawn < samples + (thoughts.length === 0 ? retries : 0) && !cx.stopped) {
    const n = Math.max(1, Math.min(until ? drawn + wave : samples, samples - drawn));
    const fresh = await action(cx, { ...assignment, draw: { n, from: drawn, key: id } });
    drawn += n;
    thoughts.push(...fresh);
    if (until && (await anyPerfect(cx, fresh, until))) break;
  }
  return thoughts.map((thought) => ({ thought }));
}

async function anyPerfect(cx: Context, thoughts: readonly Thought<State>[], judge: Judge<State>): Promise<boolean> {
  return (await cx.score(thoughts, judge)).some((verdict) => verdict !== undefined && verdict.value >= PERFECT);
}

/** A new thought is about what its parent was about, but says something of its own. */
function inherited({ input, parts, merged, missing }: State): State {
  return { input, parts, merged, missing };
}
