import type { Context, Verdict } from "../../core/method.ts";
import type { ModelRequest, Reply } from "../../core/model.ts";
import type { Solution } from "../../core/result.ts";
import type { Problem } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { answerRequest, solutionParser } from "../answer-step.ts";
import { checkJudge } from "../judges.ts";

/** What correction must know about one kind of thought: a step of a path, or a whole reply. */
export interface Subject<T> {
  text(value: T): string;
  /** The steps before this one. A whole reply has none. */
  before(value: T): readonly string[] | undefined;
  /** The task's verdict in code, if it has one. */
  check(cx: Context, thought: Thought<T>): Verdict | Promise<Verdict>;
  /** Asks for a new version. `lead` shows the old one, and says what is wrong. */
  request(cx: Context, value: T, lead: string): ModelRequest;
  /** Asks for a new version, and shows nothing of the old one. */
  afresh(cx: Context, value: T): ModelRequest | string;
  /** The value that a new version gives, if any. */
  read(reply: Reply, value: T): readonly T[] | Promise<readonly T[]>;
}

export function wholeReplies({ task }: Context, problem: Problem): Subject<Solution> {
  const judge = checkJudge(task, problem);
  return {
    text: ({ reply }) => reply.text,
    before: () => undefined,
    check: (cx, thought) => judge?.score(cx, thought),
    request: (cx, _, lead) =>
      answerRequest(cx, problem, { name: "correct", reason: true }, `${lead}\nWrite the whole reply again, corrected.`),
    afresh: (cx) => answerRequest(cx, problem, { name: "correct", reason: true }),
    read: solutionParser(task, problem),
  };
}
