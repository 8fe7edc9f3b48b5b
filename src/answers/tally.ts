import { canonical } from "../core/json.ts";

/** Samples that gave the same answer. */
export interface Group {
  /** The index of the first of them. */
  readonly first: number;
  count: number;
}

/** Groups equal answers, most votes first and ties in the order seen. `same` runs once for each distinct spelling. */
export function tally<A>(answers: readonly A[], same?: (a: A, b: A) => boolean): Group[] {
  const groups: (Group & { answer: A })[] = [];
  const strings = new Map<string, Group>();
  const others = new Map<string, Group>();
  answers.forEach((answer, index) => {
    const [seen, key] = typeof answer === "string" ? [strings, answer] : [others, canonical(answer)];
    let group = seen.get(key);
    if (!group) {
      group = same && groups.find((other) => same(other.answer, answer));
      if (!group) {
        const fresh = { answer, first: index, count: 0 };
        groups.push(fresh);
        group = fresh;
      }
      seen.set(key, group);
    }
    group.count++;
  });
  return groups.sort((a, b) => b.count - a.count);
}

export function isTied(groups: readonly Group[]): boolean {
  return groups.length > 1 && groups[0]?.count === groups[1]?.count;
}
