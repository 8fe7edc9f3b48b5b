import { withoutThinking } from "../answers/reading/reply.ts";
import { comparer } from "../answers/voting/compare.ts";
import { type Ballot, type Doubt, type Group, statedOf, vote } from "../answers/voting/vote.ts";
import { messageOf } from "../core/errors.ts";
import type { Context } from "../core/method.ts";
import { type Solution, withItsUnit } from "../core/result.ts";
import { type Problem, questionOf } from "../core/task.ts";
import type { Thought } from "../core/thought.ts";
import { answerTypeFor } from "./answer-step.ts";
import { clip, turns } from "./prompts.ts";

export type Sample = Thought<Solution>;

/** Why a sample has no vote. One that the run stopped before any reply was never drawn. */
export type Abstention = "unread" | "failed-check" | "cut-short" | "lost" | "stopped" | "never-drawn";

const ABSTENTIONS = {
  unread: "gave no answer",
  "failed-check": "failed the task's check",
  "cut-short": "were cut short",
  lost: "were lost to the provider",
  stopped: "were stopped unfinished",
};
const MOST_TEXTS_COMPARED = 24;
const QUESTION_SHOWN = 1_500;

/** Why the method that ran alone in this context has no answer. */
export function abstention({ stopped, replies, lost, cutShort }: Context): Abstention {
  if (stopped) return replies > 0 ? "stopped" : "never-drawn";
  return lost > 0 ? "lost" : cutShort > 0 ? "cut-short" : "unread";
}

/** "2 gave no answer", "1 was cut short". */
export function describeAbstentions(abstentions: readonly Abstention[]): string[] {
  return Object.entries(ABSTENTIONS).flatMap(([cause, words]) => {
    const count = abstentions.filter((one) => one === cause).length;
    return count > 0 ? `${count} ${count === 1 ? words.replace("were", "was") : words}` : [];
  });
}

export interface Counter {
  /** The vote so far, by what code can compare. */
  count(samples: readonly Sample[]): Promise<Ballot | undefined>;
  /** The final vote. Where code is in doubt, one call asks which answers say the same, and that is `asked`. */
  settle(samples: readonly Sample[], ballot: Ballot): Promise<{ ballot: Ballot; asked: Thought[] }>;
}

/** Counts the votes of samples that answer one problem. */
export function counter(cx: Context, problem: Problem): Counter {
  const type = answerTypeFor(cx, problem);
  const question = questionOf(problem);
  const compare = comparer(type, question, (error) =>
    cx.warn(`The task's ${type.key ? "key" : "same"} threw, so that answer matches no other: ${messageOf(error)}`),
  );

  async function count(samples: readonly Sample[], paraphrases?: readonly Doubt[]) {
    const isRead = samples.every(({ call }) => call);
    const stated = isRead
      ? samples.map(({ value }) => value)
      : await Promise.all(samples.map((one) => withItsUnit(one, type, question)));
    return vote(type, stated, compare, paraphrases);
  }

  return {
    count,
    async settle(samples, ballot) {
      // A run that waits for a person has more samples to come, so a call now would be paid for twice.
      const doubts = cx.stopped ? [] : ballot.doubts;
      const [asked] = doubts.length > 0 ? await askWhichAreSame(cx, question, samples, doubts) : [];
      if (!asked) return { ballot, asked: [] };
      return { ballot: (await count(samples, asked.value)) ?? ballot, asked: [asked] };
    },
  };
}

/** What a vote says of the answer that `group` gave, out of all the samples drawn. */
export function outcomeOf(samples: readonly Sample[], ballot: Ballot, drawn: number, group: Group = ballot.winners) {
  const { reply, evidence } = (samples[group[0]] as Sample).value;
  const { groups, votes, fields, tie } = ballot;
  const shares = fields && Object.fromEntries(Object.entries(fields).map(([path, count]) => [path, count / drawn]));
  return {
    ...statedOf(votes[groups.indexOf(group)] ?? { answer: null }),
    reply,
    evidence,
    agreement: group.length / drawn,
    votes,
    ...(group === ballot.winners && { fieldAgreement: shares, tie }),
  } satisfies Solution;
}

/** Records that the samples in `group` won the vote that `outcome` holds. */
export function recordVote(
  cx: Context,
  outcome: Sample,
  samples: readonly Sample[],
  ballot: Ballot,
  group = ballot.winners,
) {
  const winners = group.map((i) => samples[i] as Sample);
  const fields = ballot.talliesFor?.(group[0]);
  return cx.choose(outcome, samples, winners, { place: ballot.groups.indexOf(group), ...(fields && { fields }) });
}

function toCompare(question: string, answers: readonly string[]): string {
  const lines = answers.map((answer, i) => `${i + 1}. ${answer}`).join("\n");
  return `Question:\n${question}\n\nAnswers:\n${lines}\n\nWhich of these say the same thing?`;
}

/** Without them, a small model can take opposites for the same when their other words match. */
const EXAMPLES = turns(
  [toCompare("Where do I park?", ["Park inside the gate", "Park outside the gate"]), "Same: none"],
  [
    toCompare("What became of the plan?", ["It was approved", "It was postponed", "They gave it the go-ahead"]),
    "Same: 1, 3",
  ],
);

function askWhichAreSame(cx: Context, question: string, samples: readonly Sample[], doubts: readonly Doubt[]) {
  const each = Math.max(2, Math.floor(MOST_TEXTS_COMPARED / doubts.length));
  const items = doubts
    .slice(0, MOST_TEXTS_COMPARED / 2)
    .flatMap(({ field, texts }) => texts.slice(0, each).map((text) => ({ field, text })));
  const lines = items.map(({ field, text }) => `${field && `${field}: `}${clip(text, 600)}`);
  const number = `(${items.map((_, i) => `"${i + 1}"`).join(" | ")})`;
  return cx.aggregate(samples, {
    name: "same-meaning",
    prompt: () => ({
      messages: [
        {
          role: "system",
          content:
            'You compare numbered answers to a question. Answers are the same only if they state the same facts and the same conclusion in other words. One word can make them differ. For each set of answers that are the same, write one line: "Same:" and their numbers. If no two are the same, write "Same: none". Do not judge which is right.',
        },
        ...EXAMPLES,
        { role: "user", content: toCompare(clip(question, QUESTION_SHOWN), lines) },
      ],
      temperature: 0,
      grammar: `root ::= "Same: none" | set ("\\n" set){0,5}\nset ::= "Same: " ${number} (", " ${number}){1,${items.length - 1}}`,
    }),
    parse({ text }): Doubt[][] {
      const sets = [...withoutThinking(text).matchAll(/^\W*Same\W*(none|\d+(?:(?:, ?|,? and )\d+)*)\W*$/gim)];
      if (sets.length === 0) throw new Error('The reply has no line that starts with "Same:".');
      const chosen = sets.map(([, list = ""]) => (list.match(/\d+/g) ?? []).flatMap((n) => items[Number(n) - 1] ?? []));
      const inField = (set: typeof items, field: string) =>
        set.filter((item) => item.field === field).map((item) => item.text);
      const same = chosen.flatMap((set) => doubts.map(({ field }) => ({ field, texts: inField(set, field) })));
      return [same.filter(({ texts }) => texts.length > 1)];
    },
  });
}
