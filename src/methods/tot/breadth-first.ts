import type { Context } from "../../core/method.ts";
import type { Settings } from "./settings.ts";
import { byValue, type Frontier, grow, HOPELESS, statesOf, type Tree, type Valued } from "./tree.ts";

const UNASKED: Tree["judge"] = { name: "value", score: () => undefined };

/**
 * The paper's algorithm 1: expand the beam, evaluate the children, keep the best. With `trials`, states that no tree has
 * tried come first, and each with one step left is expanded, since that costs no more than its value and settles it.
 */
export async function breadthFirst(
  cx: Context,
  tree: Tree,
  { depth, beam: width, select }: Pick<Settings, "depth" | "beam" | "select">,
): Promise<Frontier> {
  let beam = [tree.root];
  for (let level = 0; level < depth && beam.length > 0 && !cx.stopped; level++) {
    const { trials } = tree;
    const triesAll = trials !== undefined && level === depth - 2;
    for (const state of beam) trials?.add(state);
    const children = await grow(cx, triesAll ? { ...tree, judge: UNASKED } : tree, beam);
    const viable = children.filter((child) => !tree.isHopeless(child));
    const solved = await tree.submit(byValue(viable));

    const open = viable.filter(({ state }) => !tree.isFinished(state));
    const ranked = select === "greedy" ? byValue(open) : sampleByValue(cx, open);
    const fresh = ranked.filter(({ state }) => !trials?.has(state));
    const stale = ranked.filter(({ state }) => trials?.has(state));
    const kept = solved ? [] : triesAll ? fresh : [...fresh, ...stale].slice(0, width);
    cx.prune(statesOf(children.filter((child) => tree.isHopeless(child))), HOPELESS);
    cx.prune(
      statesOf(fresh.slice(kept.length)),
      solved ? "The search had its answer." : `It fell outside the beam of ${width}.`,
    );
    cx.prune(statesOf(stale.filter((child) => !kept.includes(child))), "An earlier tree tried it, and found nothing.");

    // A layer that the budget cut off says nothing against the beam before it.
    if (cx.stopped && kept.length === 0) break;
    beam = statesOf(kept);
  }
  return { states: beam, exhausted: beam.length === 0 };
}

/** Draws in proportion to value, without replacement (Efraimidis and Spirakis). Worthless states come last, shuffled. */
function sampleByValue(cx: Context, children: readonly Valued[]): Valued[] {
  const ticket = ({ state, value = 0 }: Valued) => Math.log(1 - cx.random(state, "select")) / Math.max(value, 1e-100);
  return children
    .map((child) => ({ child, ticket: ticket(child) }))
    .sort((a, b) => b.ticket - a.ticket)
    .map(({ child }) => child);
}
