import { z } from "zod";
import { type Ballot, vote } from "../answers/vote.ts";
import { CoppiceError } from "../core/errors.ts";
import type { Context, Method } from "../core/method.ts";
import type { Solution } from "../core/result.ts";
import type { AnswerType, Problem } from "../core/task.ts";
import type { Thought } from "../core/thought.ts";
import { cot } from "./chain.ts";
import { BY_RULE, repairedByRule } from "./correction/by-rule.ts";
import { defineMethod, option } from "./define.ts";
import { checkJudge, pickMostConsistent } from "./judges.ts";
import {
  auto,
  beta,
  decided,
  FRUITLESS_SAMPLES,
  lead,
  never,
  nextWave,
  providerIsDown,
  type Standing,
  type StoppingRule,
} from "./stopping.ts";
import { type MethodSetup, traitsOf } from "./traits.ts";

/** Prose cannot be counted, so no rule can settle it. This many samples give the model enough to choose from. */
const OPEN_SAMPLES = 5;
/** Replies this long are not the same by chance. */
const LONG_REPLY = 200;
/** One of a few options, on a task that does not declare them. */
const OPTION = /^(?:[a-z]|yes|no|true|false)$/i;

const options = z.object({
  /** What each sample runs. */
  method: option.method.default(cot()),
  /** The most samples to draw. */
  samples: option.count.default(40),
  /** When to stop early. The default is `auto`, or the rule whose own option is given. `none` is the paper's. */
  stop: z.enum(["auto", "lead", "beta", "window", "decided", "none"]).optional(),
  /** For `lead`: how far ahead the leader must be. The default is 3. */
  margin: option.count.optional(),
  /** For `beta`: how likely it must be that the leader is truly ahead. The default is 0.95. */
  threshold: z.number().gt(0.5).lt(1).optional(),
  /** For `window`: how many fresh samples must all agree. The default is 5. */
  window: option.count.optional(),
  /** Leave out answers that fail the task's check, when some pass it. */
  check: z.boolean().default(true),
  /** Let the task's rule repair each sample, in code, before it votes. The default is to, when the task has one. */
  repair: z.boolean().optional(),
});

const RULE_OPTIONS = [
  { name: "margin", rule: "lead" },
  { name: "threshold", rule: "beta" },
  { name: "window", rule: "window" },
] as const;

type Settings = z.output<typeof options>;
type Sample = Thought<Solution>;

/** Draws samples in waves, and returns the answer that most of them give. */
export const selfConsistency = defineMethod({
  name: "self-consistency",
  options,
  traits(settings) {
    stopOf(settings);
    return {
      repeats: settings.samples,
      baseline: traitsOf(settings.method).baseline === "chain" ? "vote" : undefined,
      validate: settings.repair ? checkRepair : undefined,
    };
  },
  async run(cx, problem, settings) {
    const { method, samples: cap, margin = 3, threshold = 0.95, window = 5 } = settings;
    const stop = stopOf(settings);
    const rules = { auto, lead: lead(margin), beta: beta(threshold), decided, window: never, none: never };
    const rule: StoppingRule = stop === "none" ? never : (standing) => decided(standing) || rules[stop](standing);
    const check = settings.check ? checkJudge(cx.task, problem.value) : undefined;
    const readsLengths = stop === "auto" && lengthsMatter(method, cx.task.answer);
    const passed: Sample[] = [];
    const failed: Sample[] = [];
    let ballot: Ballot<unknown> | undefined;
    let drawn = 0;
    let wave = nextWave(rule, { counts: [], drawn, cap });
    if (stop === "window") wave = Math.min(window, cap);
    if (readsLengths) wave = Math.min(2, cap);

    while (wave > 0) {
      const results = await Promise.all(cx.fork(problem, wave, drawn).map((fork) => draw(cx, fork, settings)));
      drawn += wave;
      const fresh = results.filter((sample) => sample !== undefined);
      const scores = check ? await cx.score(fresh, check) : [];
      for (const [i, sample] of fresh.entries()) (scores[i]?.value === 0 ? failed : passed).push(sample);
      ballot = await tally(cx, passed);
      if (ballot) cx.report(ballot.votes);

      if (cx.stopped || (passed.length + failed.length === 0 && givesUp(cx, drawn, cap))) break;
      if (ballot?.open && stop !== "none") wave = Math.min(OPEN_SAMPLES, cap) - drawn;
      else if (stop === "window") wave = (await isUnanimous(cx, passed, results)) ? 0 : Math.min(wave, cap - drawn);
      else {
        const lengths = readsLengths && ballot ? lengthsOf(cx.task.answer, passed, ballot) : undefined;
        const waves = (ballot?.contests ?? [[]]).map((counts) => nextWave(rule, { counts, drawn, cap, lengths }));
        wave = Math.max(0, ...waves);
      }
    }

    if (ballot) cx.prune(failed);
    else if (failed.length > 0)
      cx.warn("No sample passed the task's check. The answer is the commonest that failed it.");
    const voters = ballot ? passed : failed;
    ballot ??= await tally(cx, failed);
    return ballot && elect(cx, problem.value, voters, ballot, drawn);
  },
});

async function draw(cx: Context, fork: Thought<Problem>, settings: Settings): Promise<Sample | undefined> {
  const sample = await cx.run(settings.method, fork);
  const { correct = true, repair = true } = cx.extensions.forest?.correction ?? {};
  const repairs = settings.repair ?? (correct && repair);
  return sample && repairs ? repairedByRule(cx, fork.value, sample, settings.check) : sample;
}

function checkRepair({ task: { name, repair } }: MethodSetup): void {
  if (repair) return;
  throw new CoppiceError(
    "input",
    `The task ${name} has no rule to repair samples with. Use math, or give it a repair.`,
  );
}

/** The rule that is named, or whose own option is given. An option of another rule would do nothing. */
function stopOf(settings: Settings) {
  const given = RULE_OPTIONS.filter(({ name }) => settings[name] !== undefined);
  const stop = settings.stop ?? given[0]?.rule ?? "auto";
  const stray = given.find(({ rule }) => rule !== stop);
  if (!stray) return stop;
  throw new CoppiceError(
    "input",
    `self-consistency's ${stray.name} is for stop=${stray.rule}, and does nothing under stop=${stop}. Leave one out.`,
  );
}

/** Whether to draw no more, when no sample so far has given an answer. */
function givesUp(cx: Context, drawn: number, cap: number): boolean {
  if (providerIsDown(cx, drawn)) return true;
  if (drawn < FRUITLESS_SAMPLES || drawn === cap) return false;
  cx.warn(`None of the first ${drawn} samples gave an answer, so no more were drawn. stop=none draws all ${cap}.`);
  return true;
}

function tally(cx: Context, samples: readonly Sample[]): Promise<Ballot<unknown> | undefined> {
  const answers = samples.map(({ value }) => value.answer);
  return vote(cx.task.answer, answers);
}

/**
 * A reply's length measures a sample only when the sample is one call. And among a few options, an object's fields
 * included, wrong answers agree too often for a stop on fewer votes.
 */
function lengthsMatter(method: Method, { kind }: AnswerType): boolean {
  return traitsOf(method).baseline === "chain" && !["choice", "label", "json"].includes(kind);
}

function lengthsOf(type: AnswerType, voters: readonly Sample[], ballot: Ballot<unknown>): Standing["lengths"] {
  if (ballot.fieldAgreement || OPTION.test(String(ballot.answer))) return undefined;
  const leader: number[] = [];
  const others: number[] = [];
  for (const { answer, reply } of voters.map(({ value }) => value)) {
    if (!reply.outputTokens) return undefined;
    (answer === ballot.answer || type.same(ballot.answer, answer) ? leader : others).push(reply.outputTokens);
  }
  return { leader, others };
}

async function isUnanimous(cx: Context, passed: readonly Sample[], window: readonly (Sample | undefined)[]) {
  const voters = passed.filter((sample) => window.includes(sample));
  const ballot = await tally(cx, voters);
  return voters.length === window.length && ballot?.contests.every((counts) => counts.length === 1);
}

async function elect(cx: Context, problem: Problem, voters: readonly Sample[], ballot: Ballot<unknown>, drawn: number) {
  const texts = voters.map(({ value }) => value.reply.text);
  if (texts.length > 1 && texts.every((text) => text.length >= LONG_REPLY && text === texts[0])) {
    cx.warn(
      "Every sample is the same text, so agreement may mean nothing. Raise the temperature, or turn off any cache in front of the model.",
    );
  }
  // A run that waits for a person has more samples to come, so a pick now would be paid for twice.
  const pick =
    ballot.open && ballot.votes.length > 1 && !cx.stopped ? await pickMostConsistent(cx, problem, voters) : undefined;
  const chosen = pick && voters[pick.value];
  if (chosen) {
    const decision = `The answers could not be matched, so the model picked the most consistent of ${voters.length}.`;
    const { answer, reply, evidence } = chosen.value;
    return cx.derive([pick, chosen], "vote", { answer, reply, evidence, decision });
  }
  const { answer, agreement, fieldAgreement, votes, tie } = ballot;
  const { reply, evidence } = (voters[ballot.winner] as Sample).value;
  const count = fieldAgreement
    ? `${voters.length} samples voted field by field`
    : `${votes[0]?.count} of ${voters.length} votes agree`;
  const repaired = voters.filter(({ step }) => step === BY_RULE).length;
  const notes = [
    repaired > 0 && `the task's rule repaired ${repaired}`,
    tie && "a tie, which goes to the first seen",
    drawn > voters.length && `${drawn - voters.length} of ${drawn} samples gave no vote`,
  ];
  const decision = `${[count, ...notes].filter(Boolean).join("; ")}.`;
  return cx.derive<Solution>(voters, "vote", {
    answer,
    reply,
    evidence,
    agreement,
    fieldAgreement,
    votes,
    tie,
    decision,
  });
}
