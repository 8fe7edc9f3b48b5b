import { z } from "zod";
import type { Ballot } from "../answers/voting/vote.ts";
import { CoppiceError } from "../core/errors.ts";
import type { Context } from "../core/method.ts";
import type { Solution } from "../core/result.ts";
import type { Problem } from "../core/task.ts";
import type { Thought } from "../core/thought.ts";
import { cot } from "./chain.ts";
import { BY_RULE, RECHECK, repairedByRule } from "./correction/by-rule.ts";
import { defineMethod, option } from "./define.ts";
import { checkJudge, pickMostConsistent } from "./judges.ts";
import { ruleNameOf, stoppingOptions, waveSizer } from "./stopping.ts";
import { type MethodSetup, traitsOf } from "./traits.ts";
import {
  type Abstention,
  abstention,
  type Counter,
  counter,
  describeAbstentions,
  outcomeOf,
  recordVote,
  type Sample,
} from "./voting.ts";

const options = z.object({
  /** What each sample runs. */
  method: option.method.default(cot()),
  /** The most samples to draw. */
  samples: option.count.default(40),
  ...stoppingOptions,
  /** Leave out answers that fail the task's check, when some pass it. */
  check: z.boolean().default(true),
  /** Have each sample repaired where the task's rule finds a fault. The default is to, when the task has a rule. */
  repair: z.boolean().optional(),
});

type Settings = z.output<typeof options>;

/** The samples drawn so far. */
interface Drawn {
  readonly passed: Sample[];
  /** They failed the task's check. */
  readonly failed: Sample[];
  readonly abstentions: Abstention[];
}

/** After this many, the provider is down, and each further wave would only wait for it in vain. */
const MOST_LOST_IN_A_ROW = 3;

/** Draws samples in waves, and returns the answer that most of them give. */
export const selfConsistency = defineMethod({
  name: "self-consistency",
  options,
  async run(cx, problem, settings) {
    const votes = counter(cx, problem.value);
    const check = settings.check ? checkJudge(cx.task, problem.value) : undefined;
    const nextWave = waveSizer(cx, settings);
    const { passed, failed, abstentions }: Drawn = { passed: [], failed: [], abstentions: [] };
    let ballot: Ballot | undefined;
    let drawn = 0;
    let lostInARow = 0;

    for (let wave = nextWave({ drawn, passed, failed }); wave > 0; wave = nextWave({ drawn, passed, failed, ballot })) {
      const results = await Promise.all(cx.fork(problem, wave, drawn).map((fork) => draw(cx, fork, settings)));
      drawn += wave;
      const samples = results.filter((result) => typeof result === "object");
      abstentions.push(...results.filter((result) => typeof result === "string"));
      const scores = check ? await cx.score(samples, check) : [];
      for (const [i, sample] of samples.entries()) (scores[i]?.value === 0 ? failed : passed).push(sample);
      ballot = await votes.count(passed);
      if (ballot) cx.report(ballot.votes);
      for (const result of results) lostInARow = result === "lost" ? lostInARow + 1 : 0;
      if (cx.stopped || lostInARow >= MOST_LOST_IN_A_ROW) break;
    }

    if (ballot) cx.prune(failed, "It failed the task's check.");
    ballot ??= await votes.count(failed);
    return ballot && elect(cx, problem.value, votes, ballot, { passed, failed, abstentions });
  },
  traits(settings) {
    ruleNameOf(settings);
    return {
      repeats: settings.samples,
      baseline: traitsOf(settings.method).baseline === "chain" ? "vote" : undefined,
      validate: settings.repair ? checkRepair : undefined,
    };
  },
});

/** Replies this long are not the same by chance. */
const LONG_REPLY = 200;

async function draw(outer: Context, fork: Thought<Problem>, settings: Settings): Promise<Sample | Abstention> {
  // A context of its own counts this sample's calls alone.
  const cx = await outer.with({});
  const sample = await cx.run(settings.method, fork);
  if (!sample) return abstention(cx);
  const { correct = true, repair = true } = cx.extensions.forest?.correction ?? {};
  return (settings.repair ?? (correct && repair)) ? repairedByRule(cx, fork.value, sample, settings.check) : sample;
}

async function elect(cx: Context, problem: Problem, votes: Counter, counted: Ballot, drawn: Drawn) {
  const { passed, failed, abstentions } = drawn;
  const voters = passed.length > 0 ? passed : failed;
  const texts = voters.map(({ value }) => value.reply.text);
  if (texts.length > 1 && texts.every((text) => text.length >= LONG_REPLY && text === texts[0])) {
    cx.warn(
      "Every sample is the same text, so agreement may mean nothing. Raise the temperature, or turn off any cache in front of the model.",
    );
  }
  const { ballot, asked } = await votes.settle(voters, counted);
  const total = passed.length + failed.length + abstentions.filter((one) => one !== "never-drawn").length;
  const repaired = voters.filter(({ step }) => step === BY_RULE || step === RECHECK).length;
  const notes = [
    ...describeAbstentions([...abstentions, ...failed.map(() => "failed-check" as const)]),
    repaired > 0 && `${repaired} went through the task's rule of repair`,
  ];
  const because = (...lead: (string | false)[]) => `${[...lead, ...notes].filter(Boolean).join("; ")}.`;

  const isUnmatched = ballot.open && ballot.tie && ballot.winners.length === 1 && !cx.stopped;
  const pick = isUnmatched ? await pickMostConsistent(cx, problem, voters) : undefined;
  const chosen = pick && voters[pick.value];
  if (chosen) {
    const decision = because(
      `The answers could not be matched, so the model picked the most consistent of ${voters.length}`,
    );
    const { answer, unit, reply, evidence } = chosen.value;
    const picked = cx.derive<Solution>([pick, chosen], "vote", { answer, unit, reply, evidence, decision });
    return cx.choose(picked, voters, [chosen]);
  }
  const decision = because(
    `${ballot.winners.length} of ${total} samples agree${ballot.fields ? " on every field" : ""}`,
    ballot.tie && "a tie, which goes to the first seen",
  );
  const outcome = cx.derive<Solution>([...voters, ...asked], "vote", { ...outcomeOf(voters, ballot, total), decision });
  return recordVote(cx, outcome, voters, ballot);
}

function checkRepair({ task: { name, repair } }: MethodSetup): void {
  if (repair) return;
  throw new CoppiceError(
    "input",
    `The task ${name} has no rule to repair samples with. Use math, or give it a repair.`,
  );
}
