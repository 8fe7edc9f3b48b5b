import { z } from "zod";
import type { Ballot } from "../answers/voting/vote.ts";
import { CoppiceError } from "../core/errors.ts";
import type { Context, Method } from "../core/method.ts";
import { option } from "./define.ts";
import { binomialTail, mean } from "./statistics.ts";
import { traitsOf } from "./traits.ts";
import type { Sample } from "./voting.ts";

export const stoppingOptions = {
  /** When to stop early. The default is `auto`, or the rule whose own option is given. `none` is the paper's. */
  stop: z.enum(["auto", "lead", "beta", "window", "decided", "none"]).optional(),
  /** For `lead`: how far ahead the leader must be. The default is 3. */
  margin: option.count.optional(),
  /** For `beta`: how likely it must be that the leader is truly ahead. The default is 0.95. */
  threshold: z.number().gt(0.5).lt(1).optional(),
  /** For `window`: how many fresh samples must all agree. The default is 5. */
  window: option.count.optional(),
};

type Settings = z.output<z.ZodObject<typeof stoppingOptions>> & { readonly samples: number; readonly method: Method };

const RULE_OF_OPTION = { margin: "lead", threshold: "beta", window: "window" } as const;
/** Prose cannot be counted, so no rule can settle it. This many samples give the model enough to choose from. */
const OPEN_SAMPLES = 5;
/** One of a few options, on a task that does not declare them. */
const OPTION = /^(?:[a-z]|yes|no|true|false)$/i;

/**
 * When this many samples give no answer at all, more of the same are unlikely to. Half as many would lose the hard
 * problems on which a reasoning model finishes only one reply in five.
 */
export const FRUITLESS_SAMPLES = 20;

/** Where one vote stands. */
export interface Standing {
  /** Vote counts, largest first. */
  readonly counts: readonly number[];
  /** Samples drawn, with those that gave no vote. */
  readonly drawn: number;
  readonly cap: number;
  /** The output tokens of each reply that voted for the leader, and of those that voted otherwise. */
  readonly lengths?: { readonly leader: readonly number[]; readonly others: readonly number[] };
}

/** Whether the vote is settled. More votes for the leader never unsettle it. */
export type StoppingRule = (standing: Standing) => boolean;

/** The chance that the leader's true share is above the runner-up's, under a uniform prior. */
export function betaProbability(a: number, b: number): number {
  return 1 - binomialTail(b, a + b + 1);
}

export const never: StoppingRule = () => false;

export const decided: StoppingRule = ({ counts: [a = 0, b = 0], drawn, cap }) => a - b > cap - drawn;

export const beta =
  (threshold: number): StoppingRule =>
  ({ counts: [a = 0, b = 0] }) =>
    a > 0 && betaProbability(a, b) >= threshold - 1e-12;

export const lead =
  (margin: number): StoppingRule =>
  ({ counts: [a = 0, b = 0] }) =>
    a - b >= margin;

/** Longer replies mean a problem hard enough for two samples to share a mistake. */
const HARD_PROBLEM_TOKENS = 12_000;
/** Mean lengths within this share of each other tell nothing. */
const LENGTH_GAP = 0.1;

/**
 * A lead of 3, adjusted by the lengths of the replies, since on one problem a model's wrong replies tend to run longer
 * than its right ones. With no lengths, or equal ones, it is a lead of 3. docs/evidence.md has the measurements.
 */
export const auto: StoppingRule = ({ counts: [a = 0, b = 0], drawn, lengths }) => {
  const { leader = [], others = [] } = lengths ?? {};
  const length = mean(leader) ?? 0;
  if (drawn === 2 && leader.length === 2) {
    // Two replies of the very same length may be one reply, twice.
    return leader[0] !== leader[1] && length < HARD_PROBLEM_TOKENS;
  }
  const rivalLength = mean(others);
  const ratio = rivalLength === undefined ? 1 : length / rivalLength;
  if (ratio < 1 - LENGTH_GAP) return a - b >= 2;
  if (ratio > 1 + LENGTH_GAP) return a - b >= 4;
  return a - b >= 3;
};

/** The fewest further samples that could settle the vote: 0 when it is settled, all that are left when none could. */
export function nextWave(rule: StoppingRule, standing: Standing): number {
  const { drawn, cap } = standing;
  const [leader = 0, ...others] = standing.counts;
  let more = 0;
  while (drawn + more < cap && !rule({ ...standing, counts: [leader + more, ...others], drawn: drawn + more })) more++;
  return more;
}

/** For a method whose samples have all given nothing: whether that is the provider's doing. One loss may be chance. */
export function providerIsDown({ lost }: Pick<Context, "lost">, drawn: number): boolean {
  return drawn > 1 && lost >= drawn;
}

/** The rule that is named, or whose own option is given. An option of another rule would do nothing. */
export function ruleNameOf(settings: Settings) {
  const given = Object.entries(RULE_OF_OPTION).filter(([name]) => Object(settings)[name] !== undefined);
  const stop = settings.stop ?? given[0]?.[1] ?? "auto";
  const [name, rule] = given.find(([, one]) => one !== stop) ?? [];
  if (!name) return stop;
  throw new CoppiceError(
    "input",
    `self-consistency's ${name} is for stop=${rule}, and does nothing under stop=${stop}. Leave one out.`,
  );
}

interface Progress {
  readonly drawn: number;
  readonly passed: readonly Sample[];
  readonly failed: readonly Sample[];
  /** Among `passed`. */
  readonly ballot?: Ballot;
}

/** Gives a function that says, before each wave of a vote, how many samples to draw in it. */
export function waveSizer(cx: Context, settings: Settings): (progress: Progress) => number {
  const { samples: cap, margin = 3, threshold = 0.95, window = 5 } = settings;
  const stop = ruleNameOf(settings);
  const rules = { auto, lead: lead(margin), beta: beta(threshold), decided, window: never, none: never };
  const rule: StoppingRule = stop === "none" ? never : (standing) => decided(standing) || rules[stop](standing);
  // A reply's length measures a sample only when the sample is one call. And among a few options, an object's fields
  // included, wrong answers agree too often for a stop on fewer votes.
  const isChain = traitsOf(settings.method).baseline === "chain";
  const readsLengths = stop === "auto" && isChain && !["choice", "label", "json"].includes(cx.task.answer.kind);
  let counted = 0;

  return ({ drawn, passed, failed, ballot }) => {
    const before = counted;
    counted = passed.length;
    if (drawn === 0 && readsLengths) return Math.min(2, cap);
    if (passed.length + failed.length === 0 && givesUp(cx, drawn, cap)) return 0;
    if (ballot?.open && stop !== "none") return Math.min(OPEN_SAMPLES, cap) - drawn;
    if (stop === "window") {
      const isUnanimous = ballot?.settling.every((groups) =>
        groups.some((one) => one.filter((i) => i >= before).length === window),
      );
      return isUnanimous ? 0 : Math.min(window, cap - drawn);
    }
    const lengths = readsLengths && ballot ? lengthsOf(passed, ballot) : undefined;
    const contests = ballot?.settling.map((groups) => groups.map(({ length }) => length)) ?? [[]];
    return Math.max(...contests.map((counts) => nextWave(rule, { counts, drawn, cap, lengths })));
  };
}

/** Whether to draw no more, when no sample so far has given an answer. */
function givesUp(cx: Context, drawn: number, cap: number): boolean {
  if (providerIsDown(cx, drawn)) return true;
  if (drawn < FRUITLESS_SAMPLES || drawn === cap) return false;
  cx.warn(`None of the first ${drawn} samples gave an answer, so no more were drawn. stop=none draws all ${cap}.`);
  return true;
}

/** Among a few options, wrong answers agree too often for two votes to settle anything. */
export function leadsWithOption({ votes }: Ballot): boolean {
  return OPTION.test(String(votes[0]?.answer));
}

function lengthsOf(samples: readonly Sample[], ballot: Ballot): Standing["lengths"] {
  const [leader = [], ...others] = ballot.groups.map((group) =>
    group.map((i) => samples[i]?.value.reply.outputTokens ?? 0),
  );
  if (leadsWithOption(ballot) || [leader, ...others].flat().includes(0)) return undefined;
  return { leader, others: others.flat() };
}
