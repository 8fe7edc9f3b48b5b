import type { Context } from "../../core/method.ts";
import type { ModelRequest } from "../../core/model.ts";
import { type Problem, questionOf } from "../../core/task.ts";
import type { Score, Thought } from "../../core/thought.ts";
import { tfIdf } from "../../files/tf-idf.ts";
import { clip } from "../prompts.ts";
import { assessor, BY_LOGPROB } from "./assess.ts";
import { rewritten } from "./by-rule.ts";
import type { Failure } from "./lessons.ts";
import { inFixedOrder } from "./lessons.ts";
import { repairLead, shown } from "./prompts.ts";
import type { CorrectionSettings } from "./settings.ts";
import { correctionIn, wantsLogprobs } from "./settings.ts";
import type { Subject } from "./subject.ts";

const FAILURES_SHOWN = 3;
const LONGEST_KEPT = 600;
/** Whole replies that are less probable than `reply` are mostly wrong, as bench/correction.js measures. */
const CORRECT_BELOW = { reply: 0.7, other: 0.5 };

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
  const { correctBelow, remember = true } = settings;
  const question = clip(questionOf(problem), LONGEST_KEPT);
  const assess = assessor(cx, problem, subject, settings);
  const found: Failure[] = [];
  const { lessons } = cx.extensions;
  let known = lessons?.known ?? [];

  function isLow({ value }: Thought<T>, score: Score): boolean {
    const kind = score.judge === BY_LOGPROB && !subject.before(value) ? "reply" : "other";
    return score.value < (correctBelow ?? CORRECT_BELOW[kind]);
  }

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

  function repairRequest(model: Context, value: T, cause: string | undefined): ModelRequest {
    const text = subject.text(value);
    const nearest = tfIdf(remember ? known : [], (failure) => `${failure.question}\n${failure.text}`);
    const earlier = nearest(`${question}\n${text}`, FAILURES_SHOWN).map(({ item }) => item);
    const lead = repairLead(shown(model, problem, text, subject.before(value)), cause, earlier);
    return subject.request(model, value, lead);
  }

  async function byModel(
    thought: Thought<T>,
    cause: string | undefined,
    score: Score,
  ): Promise<Thought<T> | undefined> {
    const model = await cx.with({ model: settings.corrector });
    // Shown a reply and no fault, a model copies it. A copy is nearly certain of each token, so it would always win.
    const request =
      score.judge === BY_LOGPROB ? subject.afresh(model, thought.value) : repairRequest(model, thought.value, cause);
    const [repaired] = await model.refine(thought, {
      name: "correct",
      prompt: () => request,
      parse: subject.read,
    });
    if (!repaired) return undefined;
    const second = await assess.score(repaired);
    if (second && isLow(repaired, second)) note(repaired, second.feedback);
    if (second && second.value > score.value) return repaired;
    cx.prune([repaired], NO_BETTER);
    return undefined;
  }

  return {
    async review(thought) {
      const score = await assess.score(thought);
      if (!score || !isLow(thought, score)) return thought;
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
