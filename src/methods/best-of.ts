import { z } from "zod";
import type { Judge } from "../core/method.ts";
import type { Solution } from "../core/result.ts";
import type { Thought } from "../core/thought.ts";
import { cot } from "./chain.ts";
import { defineMethod, option } from "./define.ts";
import { checkJudge, PERFECT, ratingJudge } from "./judges.ts";
import { providerIsDown } from "./stopping.ts";

const options = z.object({
  /** What each sample runs. */
  method: option.method.default(cot()),
  /** The most samples to draw. */
  samples: option.count.default(8),
  /** The model that rates replies when the task has no check. The default is the run's. */
  judge: option.model.optional(),
});

/** Returns the sample that the task's check, or else a model, scores highest. Waves double until a score is perfect. */
export const bestOf = defineMethod({
  name: "best-of",
  options,
  traits: ({ samples }) => ({ repeats: samples }),
  async run(cx, problem, { method, samples: cap, judge: model }) {
    const judge: Judge<Solution> = checkJudge(cx.task, problem.value) ?? ratingJudge(problem.value, model);
    const samples: Thought<Solution>[] = [];
    let drawn = 0;
    let top = -Infinity;
    while (drawn < cap && top < PERFECT && !cx.stopped) {
      const forks = cx.fork(problem, Math.min(Math.max(drawn, 1), cap - drawn), drawn);
      drawn += forks.length;
      const fresh = (await Promise.all(forks.map((fork) => cx.run(method, fork)))).filter((sample) => !!sample);
      for (const score of await cx.score(fresh, judge)) top = Math.max(top, score?.value ?? top);
      samples.push(...fresh);
      if (samples.length === 0 && providerIsDown(cx, drawn)) break;
    }
    const best = await cx.best(samples, judge);
    if (!best) return undefined;
    if (top === -Infinity) cx.warn("No sample could be scored, so the answer is the first.");
    const scored = top === -Infinity ? "unscored" : `which scored ${Number(top.toFixed(3))} by ${judge.name}`;
    return cx.derive(best, "best", { ...best.value, decision: `The best of ${samples.length}, ${scored}.` });
  },
});
