/** A map from text that forgets its oldest entries once their keys hold more than `characters` in all. */
export function boundedMap<V>(characters: number) {
  const entries = new Map<string, V>();
  // An entry costs memory however short its key is.
  const weigh = (key: string) => key.length + 50;
  let held = 0;
  return {
    get: (key: string) => entries.get(key),
    set(key: string, value: V): void {
      if (!entries.has(key)) held += weigh(key);
      entries.set(key, value);
      if (held <= characters) return;
      for (const oldest of entries.keys()) {
        entries.delete(oldest);
        held -= weigh(oldest);
        if (held <= characters / 2) return;
      }
    },
  };
}

/** Remembers the recent results of a pure function. Votes compare the same few answers again after every wave. */
export function memo<V extends object | string>(compute: (text: string) => V): (text: string) => V {
  const results = boundedMap<V>(500_000);
  return (text) => {
    const known = results.get(text);
    if (known !== undefined) return known;
    const result = compute(text);
    results.set(text, result);
    return result;
  };
}
