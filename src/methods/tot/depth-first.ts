import type { Context } from "../../core/method.ts";
import type { Settings } from "./settings.ts";
import {
  byValue,
  type Frontier,
  grow,
  HOPELESS,
  REPEAT,
  type State,
  statesOf,
  type Tree,
  type Valued,
} from "./tree.ts";

/** The paper's algorithm 2: follow the best child, prune the hopeless, and backtrack. */
export async function depthFirst(
  cx: Context,
  tree: Tree,
  { depth, visits, order }: Pick<Settings, "depth" | "visits" | "order">,
): Promise<Frontier & { readonly visited: readonly State[] }> {
  const visited: State[] = [];
  const shallowest = new Map<string, number>();
  let anyViable = false;

  /** Whether another branch has been here already, with at least as many steps to spare. */
  function isRevisit(state: State): boolean {
    const key = tree.key?.(state);
    if (key === undefined) return false;
    const level = state.value.steps.length;
    if ((shallowest.get(key) ?? Infinity) <= level) return true;
    shallowest.set(key, level);
    return false;
  }

  /** Whether the search is over. */
  async function explore(parent: State): Promise<boolean> {
    if (cx.stopped) return true;
    const proposed = await grow(cx, tree, [parent]);
    const children = order === "value" ? byValue(proposed) : proposed;
    for (const [i, child] of children.entries()) {
      if (!(await visit(child))) continue;
      const untried = children.slice(i + 1);
      // Answers that are paid for already still compete.
      const ends = untried.filter((other) => tree.isFinished(other.state) && !tree.isHopeless(other));
      await tree.submit(ends);
      cx.prune(statesOf(untried.filter((other) => !ends.includes(other))), "The search ended before it was tried.");
      return true;
    }
    return cx.stopped;
  }

  /** Whether the search is over. */
  async function visit(child: Valued): Promise<boolean> {
    const { state } = child;
    const isRepeat = isRevisit(state);
    if (!isRepeat) {
      visited.push(state);
      if (!tree.isHopeless(child)) {
        anyViable = true;
        if (tree.isFinished(state)) return (await tree.submit([child])) || visited.length >= visits;
        if (visited.length >= visits) return true;
        if (state.value.steps.length < depth && (await explore(state))) return true;
      }
    }
    cx.prune([state], isRepeat ? REPEAT : tree.isHopeless(child) ? HOPELESS : "Nothing below it led to an answer.");
    return visited.length >= visits;
  }

  const exhausted = !(await explore(tree.root));
  const [deepest] = visited.toSorted((a, b) => b.value.steps.length - a.value.steps.length);
  return { states: deepest && anyViable ? [deepest] : [], exhausted, visited };
}
