import type { Context } from "../../core/method.ts";
import { type Problem, questionOf } from "../../core/task.ts";
import type { Score, Thought } from "../../core/thought.ts";
import { tfIdf } from "../../files/tf-idf.ts";
import { clip } from "../prompts.ts";
import { assessor } from "./assess.ts";
import { rewritten } from "./by-rule.ts";
import type { Failure } from "./lessons.ts";
import { inFixedOrder } from "./lessons.ts";
import { repairLead, shown } from "./prompts.ts";
import type { CorrectionSettings } from "./settings.ts";
import { correctionIn, wantsLogprobs } from "./settings.ts";
import type { Subject } from "./subject.ts";

const FAILURES_SHOWN = 3;
const LONGEST_KEPT = 600;

interface Corrector<T> {
  /** The thought, or a repair of it that scores better. */
  review(thought: Thought<T>): Promise<Thought<T>>;
  /** Lets later reviews see the failures so far. Call it when no review is under way, so that timing plays no part. */
  learn(): void;
}

const NO_BETTER = "The correction scored no better than the original.";

/** For a search that corrects its own steps: its settings over its forest's, and the context to draw steps in. */
export async function correcting(outer: Context, options: CorrectionSettings) {
  const correction = { ...outer.extensions.forest?.correction, ...correctionIn(options) };
  return { correction, cx: await outer.with({ logprobs: wantsLogprobs(outer.task, correction) }) };
}

/** Dynamic self-correction: score a thought, repair it once if it scores badly, and keep the better version. */
export function corrector<T>(
  cx: Context,
  problem: Problem,
  subject: Subject<T>,
  settings: CorrectionSettings,
): Corrector<T> {
  if (!settings.correct) return { review: async (thought) => thought, learn() {} };
  const { correctBelow = 0.5, remember = true } = settings;
  const question = clip(questionOf(problem), LONGEST_KEPT);
  const assess = assessor(cx, problem, subject, settings);
  const found: Failure[] = [];
  const { lessons } = cx.extensions;
  let known = lessons?.known ?? [];

  function note(thought: Thought<T>, cause: string | undefined): void {
    if (!cause || !remember) return;
    const failure = { question, text: clip(subject.text(thought.value), LONGEST_KEPT), cause };
    found.push(failure);
    lessons?.add(failure);
  }

  async function byRule(thought: Thought<T>, text: string, score: Score): Promise<Thought<T> | undefined> {
    const repaired = await rewritten(cx, subject, thought, { text });
    if (!repaired) return undefined;
    // With its one known fault gone, it is the better version, unless code can still find something against it.
    if (((await assess.inCode(repaired))?.value ?? Infinity) > score.value) return repaired;
    cx.prune([repaired], NO_BETTER);
    return undefined;
  }

  async function byModel(
    thought: Thought<T>,
    cause: string | undefined,
    score: Score,
  ): Promise<Thought<T> | undefined> {
    const text = subject.text(thought.value);
    const nearest = tfIdf(remember ? known : [], (failure) => `${failure.question}\n${failure.text}`);
    const earlier = nearest(`${question}\n${text}`, FAILURES_SHOWN).map(({ item }) => item);
    const model = await cx.with({ model: settings.corrector });
    const lead = repairLead(shown(model, problem, text, subject.before(thought.value)), cause, earlier);
    const [repaired] = await model.refine(thought, {
      name: "correct",
      prompt: (value) => subject.request(model, value, lead),
      parse: subject.read,
    });
    if (!repaired) return undefined;
    const second = await assess.score(repaired);
    if (second && second.value < correctBelow) note(repaired, second.feedback);
    if (second && second.value > score.value) return repaired;
    cx.prune([repaired], NO_BETTER);
    return undefined;
  }

  return {
    async review(thought) {
      const score = await assess.score(thought);
      if (!score || score.value >= correctBelow) return thought;
      const fault = assess.faultIn(thought);
      const cause = fault?.cause ?? score.feedback;
      note(thought, cause);
      const ruled = fault?.repaired === undefined ? undefined : await byRule(thought, fault.repaired, score);
      const better = ruled ?? (await byModel(thought, cause, score));
      if (better) cx.prune([thought], "Its correction took its place.");
      return better ?? thought;
    },
    learn() {
      known = inFixedOrder([...known, ...found.splice(0)]);
    },
  };
}
