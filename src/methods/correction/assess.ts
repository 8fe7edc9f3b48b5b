import { readRating } from "../../answers/reading/judgements.ts";
import type { Context, Judge, Verdict } from "../../core/method.ts";
import { type Problem, questionOf } from "../../core/task.ts";
import type { Score, Thought } from "../../core/thought.ts";
import type { Fault } from "./hints.ts";
import { ratingPrompt, shown } from "./prompts.ts";
import type { CorrectionSettings } from "./settings.ts";
import { wantsLogprobs } from "./settings.ts";
import type { Subject } from "./subject.ts";

const LONGEST_CAUSE = 300;
export const BY_LOGPROB = "step-logprob";

/** Scores a step or a reply from 0 to 1: in code, or else by its log-probability, or else by a model's rating. */
export function assessor<T>(cx: Context, problem: Problem, subject: Subject<T>, settings: CorrectionSettings) {
  const question = questionOf(problem);

  function faultIn({ value }: Thought<T>): Fault | undefined {
    if (settings.repair === false) return undefined;
    return cx.task.repair?.(subject.text(value), { question, steps: subject.before(value) });
  }

  async function record(thought: Thought<T>, name: string, verdict: Verdict, oracle?: boolean) {
    return (await cx.score([thought], { name, oracle, score: () => verdict }))[0];
  }

  /** A rule that finds no fault has not shown that there is none, so it gives no score. */
  async function inCode(thought: Thought<T>): Promise<Score | undefined> {
    const checked = await subject.check(cx, thought);
    if (checked !== undefined) return record(thought, "step-check", checked, cx.task.oracle);
    const fault = faultIn(thought);
    return fault && record(thought, "step-rule", { value: 0, feedback: fault.cause });
  }

  async function byLogprob(thought: Thought<T>): Promise<Score | undefined> {
    if (!thought.call || !wantsLogprobs(cx.task, settings)) return undefined;
    const logprob = cx.logprob(thought);
    if (logprob !== undefined) return record(thought, BY_LOGPROB, Math.exp(logprob));
    cx.warn(
      "The model gave no log-probabilities, so a model rates each step instead, at one more call a step. Set logprobs=false to stop asking for them.",
    );
    return undefined;
  }

  const rating: Judge<T> = {
    name: "step-rating",
    async score(judging, thought) {
      const scorer = await judging.with({ model: settings.scorer });
      const [rated] = await scorer.generate(thought, {
        name: "rate-step",
        prompt: (value) =>
          ratingPrompt(scorer, problem, shown(scorer, problem, subject.text(value), subject.before(value))),
        parse({ text }) {
          const mark = readRating(text, 0, 10);
          // Only the opening is kept, and the pattern would be slow on a reply that runs on.
          const reason = text
            .trim()
            .slice(0, 10 * LONGEST_CAUSE)
            .replace(/\**score\W{0,5}\d[^\n]*$/i, "")
            .trim();
          return mark === undefined
            ? []
            : [{ value: mark / 10, feedback: reason.slice(0, LONGEST_CAUSE).toWellFormed() }];
        },
      });
      return rated?.value;
    },
  };

  async function score(thought: Thought<T>): Promise<Score | undefined> {
    return (await inCode(thought)) ?? (await byLogprob(thought)) ?? (await cx.score([thought], rating))[0];
  }

  return { faultIn, inCode, score };
}
