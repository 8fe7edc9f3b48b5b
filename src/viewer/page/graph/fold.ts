import type { Card } from "../../api.ts";
import { hideNodes } from "../../hide-nodes.ts";
import { type Group, innerMethods, sideBranches, twins, withFirstForks } from "./groups.ts";

/** A card on the screen. */
export interface Item extends Card {
  /** Set on a folded group, and on the first card of one that is open. */
  readonly group?: Group;
  readonly folded?: boolean;
}

/** What the user has chosen. */
export interface Folding {
  readonly judges: boolean;
  /** Whether groups are folded. With none, it depends on how crowded the graph is. */
  readonly all?: boolean;
  /** The same for single groups, by their ids. */
  readonly chosen: Readonly<Record<string, boolean>>;
}

/** Up to this many cards, no inner method is folded unasked. */
const ROOMY = 16;
/** Siblings stand side by side, and more than this many cards of them do not fit a laptop's screen. */
const ABREAST = 9;
/** Past this many, a run with an answer shows its other branches folded. */
const CROWDED = 40;

/** The cards to draw. Those in `needed`, such as the selected one, are not folded away unless the user does it. */
export function fold(all: readonly Card[], answer: string | undefined, folding: Folding, needed: ReadonlySet<string>) {
  const cards = withFirstForks(
    hideNodes(all, ({ id, kind }) => kind === "judge" && !folding.judges && !needed.has(id)),
  );
  const methods = innerMethods(cards, answer);
  const heads = new Map(methods.map((group) => [group.id, group]));
  const shown: Item[] = hideNodes(cards, ({ id, kind }) => kind === "fork" && !heads.has(id)).map((card) =>
    heads.has(card.id) ? { ...card, group: heads.get(card.id) } : card,
  );

  function isFolded({ id, members }: Group, unasked: boolean): boolean {
    return folding.chosen[id] ?? (!members.some((card) => needed.has(card.id)) && (folding.all ?? unasked));
  }

  // A method that holds all the others stays open, since it is all there is to see.
  const whole = methods.find(({ members }) => members.length >= cards.length - 2);
  const isTight = shown.length > ROOMY;
  const outer = collapse(
    shown,
    methods.filter((group) => isFolded(group, isTight && group !== whole)),
  );
  const cutsBack = answer !== undefined && (folding.all ?? outer.length > CROWDED);
  const inUse = withAncestors(outer, needed);
  const branches = sideBranches(outer, (id, first) => !cutsBack || id in folding.chosen || inUse.has(first.id));
  const trimmed = collapse(outer, branches);
  const stacks = new Set(branches.map(({ members }) => members[0]?.id));
  const alike = twins(trimmed, ({ id }) => !stacks.has(id));
  const items = collapse(
    trimmed,
    alike.filter((group) => isFolded(group, outer.length > ABREAST)),
  );
  return { items, foldable: methods.length + alike.length > 0 || (answer !== undefined && outer.length > CROWDED) };
}

function withAncestors(items: readonly Item[], ids: ReadonlySet<string>): Set<string> {
  const found = new Set(ids);
  for (const { id, parents } of items.toReversed()) {
    if (found.has(id)) for (const parent of parents) found.add(parent);
  }
  return found;
}

/** Puts one card in the place of each group. Of groups within groups, the first wins. */
function collapse(items: readonly Item[], groups: readonly Group[]): Item[] {
  const groupOf = new Map<string, Group>();
  for (const group of groups.toReversed()) for (const { id } of group.members) groupOf.set(id, group);
  const results = new Set(
    items.flatMap(({ id, parents }) => parents.filter((parent) => groupOf.get(parent) !== groupOf.get(id))),
  );
  const placed = new Set<Group>();
  return items.flatMap((item) => {
    const group = groupOf.get(item.id);
    if (group && placed.has(group)) return [];
    const parents = [...new Set(item.parents.map((id) => groupOf.get(id)?.members[0]?.id ?? id))];
    if (!group) return [{ ...item, parents }];
    placed.add(group);
    return [{ ...summaryOf(group, item, results), parents }];
  });
}

/**
 * A folded method looks like the thought that it handed on, twins like the best of them, and a branch like its first.
 * The card keeps the first one's id, and so its place and the focus.
 */
function summaryOf(group: Group, first: Item, results: ReadonlySet<string>): Item {
  const { kind, members } = group;
  const winner = members.findLast(({ standing }) => standing === "winning");
  const mark = ({ scores }: Card) => scores?.[0]?.value ?? -Infinity;
  const highest = members.reduce((best, card) => (mark(card) > mark(best) ? card : best));
  const result =
    members.findLast(({ id, step }) => results.has(id) || step === "inactive") ??
    members.findLast(({ answer }) => answer !== undefined) ??
    members.at(-1);
  const { standing, gist, answer, scores, reason } =
    winner ?? { method: result, twins: highest, branch: first }[kind] ?? first;
  return {
    ...first,
    standing,
    gist,
    answer,
    scores,
    reason,
    votes: undefined,
    fields: undefined,
    group,
    folded: true,
  };
}
