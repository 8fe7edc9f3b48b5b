// Inputs for readers of JSON, which a cut in the text seldom gets past JSON.parse to.
import fc from "fast-check";

const ODD = [null, true, 0, -1, 0.5, 1e308, "", "__proto__", "\ud800", [], [null], [[]], {}, { toString: 1 }];

/** The text of an object that is `depth` levels deep. */
export const nested = (depth) => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;

function placesIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[value, key], ...placesIn(inner)]);
}

/** Valid JSON values with a few fields left out, or replaced by any other value. */
export function reshaped(examples) {
  const replacement = fc.oneof(fc.constantFrom(undefined, ...ODD), fc.jsonValue({ maxDepth: 2 }));
  const changes = fc.array(fc.tuple(fc.noBias(fc.nat()), replacement), { minLength: 1, maxLength: 3 });
  return fc.tuple(fc.constantFrom(...examples), changes).map(([example, edits]) => {
    const copy = JSON.parse(JSON.stringify(example));
    const places = placesIn(copy);
    for (const [at, value] of edits) {
      const [holder, key] = places[at % places.length];
      holder[key] = value;
    }
    return copy;
  });
}
