import type { Context, Judge } from "../../core/method.ts";
import type { Thought } from "../../core/thought.ts";

/** A thought holds its whole path, so a prompt that reads the path has that one parent. */
export interface Steps {
  readonly steps: readonly string[];
}

export type State = Thought<Steps>;

export interface Valued {
  readonly state: State;
  /** Absent when no opinion could be read. Such a state ranks last, and is not pruned for it. */
  readonly value: number | undefined;
}

/** All that a search knows of its problem. */
export interface Tree {
  readonly root: State;
  /** A state's children, in batches that arrive independently. */
  expand(state: State): readonly Promise<readonly State[]>[];
  /** Told when every expansion under way has ended. */
  afterLayer?(): void;
  readonly judge: Judge<Steps>;
  /** Of the states of a layer with one key, only the first is kept. Without it, none are merged. */
  readonly key?: (state: State) => string;
  /** What the earlier trees of a forest tried in vain, where it goes by trial. */
  readonly trials?: { has(state: State): boolean; add(state: State): void };
  isHopeless(child: Valued): boolean;
  isFinished(state: State): boolean;
  /** Takes the finished states among these rivals, which come best first. True ends the search. */
  submit(rivals: readonly Valued[]): Promise<boolean>;
}

/** Where a search stood when it ended. */
export interface Frontier {
  /** The most advanced states, best first. */
  readonly states: readonly State[];
  /** No branch was left to try. */
  readonly exhausted: boolean;
}

/** The distinct children of these states with their values, in the order proposed, whatever the timing. */
export async function grow(cx: Context, tree: Tree, parents: readonly State[]): Promise<Valued[]> {
  const batches = parents
    .flatMap((parent) => tree.expand(parent))
    .map(async (batch) => {
      const children = await batch;
      // A value need not wait for the rest of the layer, as a vote must. The context remembers it for below.
      if ("score" in tree.judge) await cx.score(children, tree.judge);
      return children;
    });
  const proposed = (await Promise.all(batches)).flat();
  tree.afterLayer?.();
  const children = tree.key ? firstOfEach(cx, proposed, tree.key) : proposed;
  const scores = await cx.score(children, tree.judge);
  return children.map((state, i) => ({ state, value: scores[i]?.value }));
}

/** A stable sort, so ties go to the earlier parent and then to the earlier proposal. */
export function byValue(children: readonly Valued[]): Valued[] {
  return children.toSorted((a, b) => (b.value ?? -Number.MAX_VALUE) - (a.value ?? -Number.MAX_VALUE));
}

export const HOPELESS = "It was judged to lead nowhere.";
export const REPEAT = "It repeats another state, which stands for both.";

export function statesOf(children: readonly Valued[]): State[] {
  return children.map(({ state }) => state);
}

/** Keeps the first state with each key, and marks its repeats as pruned. */
export function firstOfEach<S extends State>(cx: Context, states: readonly S[], key: (state: S) => string): S[] {
  const firsts = new Map<string, S>();
  for (const state of states) {
    const name = key(state);
    if (firsts.has(name)) cx.prune([state], REPEAT);
    else firsts.set(name, state);
  }
  return [...firsts.values()];
}
