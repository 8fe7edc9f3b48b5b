import type { Card } from "../../api.ts";

/** Thoughts that can fold into one card. */
export interface Group {
  readonly id: string;
  readonly kind: "method" | "twins" | "branch";
  readonly name: string;
  readonly members: Card[];
}

/** A group of fewer cards is not worth folding. */
const SMALLEST = 3;

const opens = ({ kind, poses }: Card): boolean => kind === "fork" || poses === true;

function nameOf({ kind, step, index }: Card): string {
  if (kind === "fork") return `sample ${index + 1}`;
  return step === "tree" ? `tree ${index + 1}` : step;
}

/**
 * The engine records nothing for fork 0, whose thoughts hang from the forked thought itself. This gives it a card like
 * the other forks', where it can be told which thoughts are its own.
 */
export function withFirstForks(cards: readonly Card[]): Card[] {
  const children = childrenOf(cards);
  const stepsOf = (some: readonly Card[]) =>
    some
      .map(({ step }) => step)
      .sort()
      .join();
  const moved = new Map<string, string>();
  return cards.flatMap((card) => {
    const fork = moved.get(card.id);
    const own = fork ? { ...card, parents: [fork] } : card;
    const below = children.get(card.id) ?? [];
    const sibling = below.find(({ kind }) => kind === "fork");
    const pattern = children.get(sibling?.id ?? "")?.filter(({ parents }) => parents.length === 1) ?? [];
    const first = below.filter((one) => one.parents.length === 1 && pattern.some(({ step }) => step === one.step));
    if (!sibling || first.length === 0 || stepsOf(first) !== stepsOf(pattern)) return [own];
    const id = `${card.id}/0`;
    for (const one of first) moved.set(one.id, id);
    const standing = first.some((one) => one.standing === "winning") ? "winning" : "open";
    return [own, { ...sibling, id, index: 0, standing }];
  });
}

/** Trees and other inner methods, outermost first: a thought that opens one, and all that descends from it alone. */
export function innerMethods(cards: readonly Card[], answer: string | undefined): Group[] {
  const groups: Group[] = [];
  const within = new Map<string, readonly Group[]>();
  for (const card of cards) {
    const [first = [], ...others] = card.parents.map((id) => within.get(id) ?? []);
    const around =
      card.id === answer ? [] : first.filter((group, depth) => others.every((one) => one[depth] === group));
    if (opens(card)) {
      const group: Group = { id: card.id, kind: "method", name: nameOf(card), members: [] };
      groups.push(group);
      around.push(group);
    }
    for (const group of around) group.members.push(card);
    within.set(card.id, around);
  }
  return groups.filter(({ members }) => members.filter(({ kind }) => kind !== "judge").length >= SMALLEST);
}

/** Siblings that went the same way: they were all given up, or all gave one answer. */
export function twins(cards: readonly Card[], isSingle: (card: Card) => boolean): Group[] {
  const children = childrenOf(cards);
  const groups = new Map<string, Group>();
  for (const card of cards) {
    const { id, step, parents, standing, answer, reason, edited } = card;
    const isLost = ["pruned", "failed", "stopped"].includes(standing);
    if (edited || !isSingle(card) || opens(card) || (!isLost && answer === undefined)) continue;
    const after = children.get(id)?.map((child) => child.id);
    const key = JSON.stringify([step, parents, standing, reason, isLost || answer, after]);
    const group = groups.get(key) ?? { id: `${id}/twins`, kind: "twins", name: step, members: [] };
    group.members.push(card);
    groups.set(key, group);
  }
  return [...groups.values()].filter(({ members }) => members.length >= SMALLEST);
}

/** The largest branches that do not lead to the answer. One that is `open` is split into the branches below it. */
export function sideBranches(cards: readonly Card[], isOpen: (branch: string, first: Card) => boolean): Group[] {
  const children = childrenOf(cards);
  const groupOf = new Map<string, Group>();
  for (const card of cards) {
    const [first, ...others] = card.parents.map((id) => groupOf.get(id));
    const id = `${card.id}/branch`;
    const hasSiblings = card.parents.some((parent) => children.get(parent)?.length !== 1);
    if (first && others.every((other) => other === first)) {
      first.members.push(card);
      groupOf.set(card.id, first);
    } else if (hasSiblings && card.standing !== "winning" && !opens(card) && !isOpen(id, card)) {
      groupOf.set(card.id, { id, kind: "branch", name: card.step, members: [card] });
    }
  }
  return [...new Set(groupOf.values())].filter(({ members }) => members.length >= SMALLEST);
}

function childrenOf(cards: readonly Card[]): Map<string, Card[]> {
  const children = new Map<string, Card[]>();
  for (const card of cards) {
    for (const id of card.parents) if (!children.get(id)?.push(card)) children.set(id, [card]);
  }
  return children;
}
