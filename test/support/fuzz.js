// Seeded fuzzing. FUZZ_SEED and FUZZ_RUNS search elsewhere and for longer.
import fc from "fast-check";

/** Checks a property, the same inputs each time. */
export function fuzz(property, runs = 300) {
  const { FUZZ_SEED = 1, FUZZ_RUNS = runs } = process.env;
  return fc.assert(property, { seed: Number(FUZZ_SEED), numRuns: Number(FUZZ_RUNS) });
}

const HAZARDS = [..."()[]{}<>\"'`\\/,.:;=-+^$%#\n\r\t\0 ", "\ufeff", "\ud800", "😀", "__proto__", "1e999", "-1"];

const CHANGES = [
  (text, from, to) => text.slice(0, from) + text.slice(to),
  (text, from) => text.slice(0, from),
  (text, from, _to, hazard) => text.slice(0, from) + hazard + text.slice(from),
  (text, from, to, hazard) => text.slice(0, from) + hazard + text.slice(to),
  (text, from, to) => text.slice(0, from) + text.slice(from, to).repeat(20) + text.slice(to),
];

/** Valid texts with a few pieces cut, repeated or replaced, which reach deeper into a parser than noise does. */
export function mutated(examples) {
  const change = fc.tuple(fc.constantFrom(...CHANGES), fc.nat(), fc.nat(12), fc.constantFrom(...HAZARDS));
  return fc.tuple(fc.constantFrom(...examples), fc.array(change, { maxLength: 5 })).map(([example, changes]) =>
    changes.reduce((text, [apply, at, length, hazard]) => {
      const from = at % (text.length + 1);
      return apply(text, from, from + length, hazard);
    }, example),
  );
}
