import { z } from "zod";
import { type Compare, comparer } from "../answers/voting/compare.ts";
import { statedOf } from "../answers/voting/vote.ts";
import { messageOf } from "../core/errors.ts";
import type { Method } from "../core/method.ts";
import { type Solution, withItsUnit } from "../core/result.ts";
import { questionOf, type Stated } from "../core/task.ts";
import { answerTypeFor } from "./answer-step.ts";
import { cot } from "./chain.ts";
import { defineMethod, option } from "./define.ts";
import { checkJudge } from "./judges.ts";
import type { Sample } from "./voting.ts";

const options = z.object({
  /** What each opinion runs, in order. The last goes for any further models. */
  methods: option.methods.default(cot()),
  /** The models of the second and later opinions. The first is the run's own, and the last goes for further methods. */
  models: option.models.optional(),
});

/** One answer, or undefined for an opinion that gave none. */
export type Opinion = (Stated & { readonly failsCheck?: boolean }) | undefined;

/** Asks unlike prompts or models in turn until two agree. Where none do, the last answer stands. */
export const agree = defineMethod({
  name: "agree",
  options,
  traits: (settings) => ({ repeats: voicesOf(settings).length }),
  async run(cx, problem, settings) {
    const voices = await Promise.all(
      voicesOf(settings).map(async ({ method, model }, index) => ({ method, index, own: await cx.with({ model }) })),
    );
    const type = answerTypeFor(cx, problem.value);
    const question = questionOf(problem.value);
    const same = comparer(type, question, (error) => cx.warn(`The task cannot compare answers: ${messageOf(error)}`));
    const check = checkJudge(cx.task, problem.value);

    async function ask({ method, index, own }: (typeof voices)[number]) {
      // Two opinions of one model must not share a draw, which would agree with itself.
      const earlier = voices.slice(0, index).filter((voice) => voice.own.model.name === own.model.name);
      const [fork = problem] = cx.fork(problem, 1, earlier.length);
      const sample = await own.run(method, fork);
      const [score] = sample && check ? await cx.score([sample], check) : [];
      const stated = sample && (await withItsUnit(sample, type, question));
      return { sample, opinion: stated && { ...statedOf(stated), failsCheck: score?.value === 0 } };
    }

    const heard = await Promise.all(voices.slice(0, 2).map(ask));
    const standing = () =>
      backersOf(
        heard.map(({ opinion }) => opinion),
        same,
      );
    let backers = await standing();
    for (const voice of voices.slice(2)) {
      if (backers.length > 1 || cx.stopped) break;
      heard.push(await ask(voice));
      backers = await standing();
    }

    const winners = backers.map((index) => heard[index]?.sample as Sample);
    const [winner] = winners;
    if (!winner) return undefined;
    const samples = heard.flatMap(({ sample }) => sample ?? []);
    const { reply, evidence } = winner.value;
    const decision =
      winners.length > 1
        ? `2 of ${heard.length} opinions agree.`
        : `No two of ${heard.length} opinions agree, so the last answer stands.`;
    const stated = statedOf(heard[backers[0] as number]?.opinion as Stated);
    const outcome = { ...stated, reply, evidence, agreement: winners.length / heard.length, decision };
    return cx.choose(cx.derive<Solution>(samples, "agree", outcome), samples, winners);
  },
});

/** The indices of the first two opinions that agree, or else of the last. One that fails the check is a last resort. */
export async function backersOf(opinions: readonly Opinion[], same: Compare<unknown>): Promise<number[]> {
  const given = [...opinions.entries()].flatMap(([index, opinion]) => (opinion ? { index, opinion } : []));
  const sound = given.filter(({ opinion }) => !opinion.failsCheck);
  for (const [place, later] of sound.entries()) {
    for (const earlier of sound.slice(0, place)) {
      if (await same(earlier.opinion, later.opinion)) return [earlier.index, later.index];
    }
  }
  const last = sound.at(-1) ?? given.at(-1);
  return last ? [last.index] : [];
}

function voicesOf(settings: z.output<typeof options>) {
  const methods = [settings.methods].flat() as Method[];
  const models = [undefined, ...[settings.models ?? []].flat()];
  return Array.from({ length: Math.max(2, methods.length, models.length) }, (_, index) => ({
    method: methods[Math.min(index, methods.length - 1)] as Method,
    model: models[Math.min(index, models.length - 1)],
  }));
}
