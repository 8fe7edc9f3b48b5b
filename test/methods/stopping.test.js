import fc from "fast-check";
import { expect, test } from "vitest";
import { cot, defineTask, selfConsistency, solve } from "../../src/index.ts";
import { auto, lead, nextWave } from "../../src/methods/stopping.ts";
import { scripted } from "../support/engine.js";

/** Each sample is an answer and its length in tokens. The list repeats. */
async function run(samples, options, task) {
  const model = scripted(samples.map(([answer, outputTokens]) => ({ text: `Answer: ${answer}`, outputTokens })));
  const { answer, usage } = await solve("Which is it?", { model, task, method: selfConsistency(options) });
  return [answer, usage.calls];
}
const parse = (text) => text.split(" ").map((sample) => [sample.split(":")[0], Number(sample.split(":")[1])]);

test.each([
  ["two replies that agree", "7:200 7:300", "7", 2],
  ["three, when the replies are very long", "7:20000 7:21000", "7", 3],
  ["three, when the two may be copies", "7:200 7:200", "7", 3],
  ["4-2, when the leader's replies are shorter", "7:100 8:200 8:200 7:100 7:100 7:100 7:100", "7", 6],
  ["4-1, when lengths are alike", "7:100 8:105 7:100 7:100 7:100 7:100", "7", 5],
  ["5-1, when the leader's replies are longer", "7:200 8:100 7:200 7:200 7:200 7:200", "7", 6],
  ["3-1, with the leader's spellings counted together", "0.5:100 8:200 1/2:100 1/2:100", "0.5", 4],
  ["three, when the answer is an option's letter", "B:200 B:300", "B", 3],
  ["three, when the answer is yes or no", "yes:200 yes:300", "yes", 3],
])("the default stops at %s", async (_, samples, answer, calls) => {
  expect(await run(parse(samples))).toEqual([answer, calls]);
});

test("the default ignores lengths for a task with labels, and for a method of several calls", async () => {
  const task = defineTask({ answer: ["billing", "tech"] });
  expect(await run(parse("tech:200 tech:300"), {}, task)).toEqual(["tech", 3]);
  const method = selfConsistency({ samples: 1 });
  expect(await run(parse("7:200 7:300"), { method })).toEqual(["7", 3]);
  expect(await run(parse("7:200 7:300"), { method: cot({ temperature: 1 }) })).toEqual(["7", 2]);
});

test.each([1, 2, 8])("answers that never repeat use a cap of %i, and no more", async (samples) => {
  const scattered = Array.from({ length: 8 }, (_, i) => [i, 100 * (i + 1)]);
  expect(await run(scattered, { samples })).toEqual(["0", samples]);
});

test("with equal lengths, the default answers and spends as a lead of 3 does", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.nat(3), { minLength: 1, maxLength: 12 }), async (answers) => {
      const samples = answers.map((answer) => [answer, 50]);
      expect(await run(samples, { samples: 12 })).toEqual(await run(samples, { samples: 12, stop: "lead" }));
    }),
    { seed: 1, numRuns: 50 },
  ));

test.each([
  [{ margin: 6 }, 6],
  [{ threshold: 0.95 }, 4],
  [{ window: 7 }, 7],
])("%o selects its own rule", async (options, calls) => {
  expect(await run(parse("7:200 7:300"), options)).toEqual(["7", calls]);
});

test("a wave is the fewest samples that could settle the vote, and never passes the cap", () => {
  const lengths = { leader: [100, 100], others: [200, 200] };
  expect(nextWave(auto, { counts: [2, 2], drawn: 4, cap: 40, lengths })).toBe(2);
  expect(nextWave(auto, { counts: [2, 2], drawn: 4, cap: 40 })).toBe(3);
  expect(nextWave(lead(3), { counts: [2, 2], drawn: 4, cap: 6 })).toBe(2);
});
