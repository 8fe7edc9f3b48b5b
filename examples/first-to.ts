import { cot, defineMethod, option, type Solution, type Thought } from "coppice";
import { z } from "zod";

/** Samples one at a time, and takes the first answer to be given `votes` times, or else the first of all. */
export default defineMethod({
  name: "first-to",
  options: z.object({
    votes: z.int().min(1).default(2),
    samples: option.count.default(5),
    method: option.method.default(cot()),
  }),
  traits: ({ samples, method }) => ({ inner: [method], repeats: samples }),
  async run(cx, problem, { votes, samples, method }) {
    const seen: Thought<Solution>[] = [];
    for (let i = 0; i < samples && !cx.stopped; i++) {
      const [fork = problem] = cx.fork(problem, 1, i);
      const sample = await cx.run(method, fork);
      if (!sample) continue;
      seen.push(sample);
      const same = seen.filter(({ value }) => cx.task.answer.same(value.answer, sample.value.answer));
      if (same.length >= votes) return cx.derive(same, "first-to", sample.value);
    }
    return seen[0];
  },
});
