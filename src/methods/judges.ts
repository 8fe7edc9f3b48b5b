import { readPick, readRating } from "../answers/reading/judgements.ts";
import { runCheck } from "../core/check.ts";
import type { Context, Judge, ModelRef } from "../core/method.ts";
import type { Message } from "../core/model.ts";
import type { Solution } from "../core/result.ts";
import { type Problem, questionOf, type Task } from "../core/task.ts";
import type { Thought } from "../core/thought.ts";
import { estimatePrompt } from "../core/tokens.ts";
import { judgedProblem } from "./answer-step.ts";
import { clip, conversation, followedBy, numbered } from "./prompts.ts";

/** The score of an answer that cannot be bettered. */
export const PERFECT = 1;

type CheckJudge = Extract<Judge<Pick<Solution, "answer">>, { score: unknown }>;

/** The task's check as a judge, if it has one. */
export function checkJudge(task: Task, problem: Problem): CheckJudge | undefined {
  if (!task.check) return undefined;
  const question = questionOf(problem);
  return {
    name: "check",
    oracle: task.oracle,
    async score(cx, { value }) {
      const { score, feedback } = await runCheck(task, value.answer, question, (message) => cx.warn(message));
      return feedback ? { value: score, feedback } : score;
    },
  };
}

/** A model's mark for a whole reply, from 0 to 1. */
export function ratingJudge(problem: Problem, model?: ModelRef): Judge<Solution> {
  return {
    name: "rating",
    async score(cx, solution) {
      const judge = await cx.with({ model });
      const shown = judgedProblem(cx.task, problem);
      const [rating] = await judge.generate(solution, {
        name: "rate",
        prompt: ({ reply }) =>
          followedBy(
            shown,
            `Here is a proposed reply:\n${clip(reply.text, roomAfter(judge, shown, 1))}\n\nDo not answer the request yourself. Check the proposed reply briefly for mistakes, then mark it from 0 (wrong) to 10 (certainly right and complete). End with a line that has the word "Score:" and your mark.`,
          ),
        parse: ({ text }) => found(readRating(text, 0, 10)),
      });
      return rating && rating.value / 10;
    },
  };
}

/** Universal self-consistency: the model names the reply that agrees most with the others. */
export async function pickMostConsistent(cx: Context, problem: Problem, samples: readonly Thought<Solution>[]) {
  const room = roomFor(cx, problem, samples.length);
  const [pick] = await cx.aggregate(samples, {
    name: "most-consistent",
    prompt: (solutions) => ({
      messages: followedBy(
        conversation(cx.task, problem),
        `Here are ${solutions.length} replies to that.\n\n${numbered(
          "Reply",
          solutions.map(({ reply }) => clip(reply.text, room)),
        )}\n\nWhich reply is the most consistent with the others, agreeing with most of them in substance? Write only the word "Reply" and its number.`,
      ),
      grammar: `root ::= "Reply " (${solutions.map((_, i) => `"${i + 1}"`).join(" | ")})`,
    }),
    parse: ({ text }) => found(readPick(text, samples.length)),
  });
  return pick;
}

/** A parser's result from a value that may be missing. */
export function found<T>(value: T | undefined): T[] {
  return value === undefined ? [] : [value];
}

/** How many characters each of `count` quoted texts may take, so that a prompt about the problem fits the context. */
export function roomFor(cx: Context, problem: Problem, count: number): number {
  return roomAfter(cx, conversation(cx.task, problem), count);
}

function roomAfter({ model }: Context, messages: readonly Message[], count: number): number {
  const context = model.contextTokens ?? 32_000;
  const taken = estimatePrompt({ messages }) + Math.min(model.replyTokens ?? 1000, context / 4);
  return Math.max(200, Math.floor(((context - taken - 200) * 2) / count));
}
