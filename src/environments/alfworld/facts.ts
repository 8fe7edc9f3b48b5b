/** A predicate, and the ids of the entities that it is about. */
export type Fact = readonly [predicate: string, ...ids: string[]];

/** What is true, by predicate and then by key. */
export type Facts = ReadonlyMap<string, ReadonlyMap<string, Fact>>;

export function keyOf(fact: readonly string[]): string {
  return fact.join(" ");
}

export function isTrue(facts: Facts, fact: Fact): boolean {
  return facts.get(fact[0])?.has(keyOf(fact)) ?? false;
}

/** Leaves `facts` as they were, and copies only the predicates that change. A fact in both lists ends up true. */
export function changed(facts: Facts, removed: readonly Fact[], added: readonly Fact[]): Facts {
  const predicates = new Set([...removed, ...added].map(([predicate]) => predicate));
  const copies = new Map([...predicates].map((predicate) => [predicate, new Map(facts.get(predicate))]));
  for (const fact of removed) copies.get(fact[0])?.delete(keyOf(fact));
  for (const fact of added) copies.get(fact[0])?.set(keyOf(fact), fact);
  return new Map([...facts, ...copies]);
}

/** The facts of `one` that `other` lacks. */
export function difference(one: Facts, other: Facts): Fact[] {
  const differing = [...one].filter(([predicate, facts]) => facts !== other.get(predicate));
  return differing.flatMap(([predicate, facts]) => {
    const others = other.get(predicate);
    return [...facts].filter(([key]) => !others?.has(key)).map(([, fact]) => fact);
  });
}

/** In a grammar, `not_p` is no negation: it is a fact of its own, which says that play has made `p` false. */
export function undone([predicate, ...ids]: Fact): Fact {
  return [`not_${predicate}`, ...ids];
}
