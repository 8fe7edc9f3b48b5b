import type { Evidence } from "./environment.ts";
import type { ErrorCode } from "./errors.ts";
import type { Stop } from "./journal.ts";
import type { Citation } from "./knowledge.ts";
import type { Reply } from "./model.ts";
import type { AnswerType, Stated } from "./task.ts";
import type { DeadEnd, Graph, Thought } from "./thought.ts";
import type { PendingCall } from "./tool.ts";

/** Bounds on a whole run. Stored replies count as if they were paid for again, so a rerun stops where the run did. */
export interface Budget {
  readonly calls?: number;
  /** Input and output together. */
  readonly tokens?: number;
  readonly costUsd?: number;
  readonly seconds?: number;
}

export interface Usage {
  /** Sampled replies, stored ones included. */
  readonly calls: number;
  /** How many of `calls` came from the store. */
  readonly cachedCalls: number;
  readonly inputTokens: number;
  readonly outputTokens: number;
  /** What all the calls cost, stored ones included. Null when a price is unknown. */
  readonly costUsd: number | null;
  /** The part of `costUsd` that was paid just now. */
  readonly spentUsd: number | null;
  /** Some token counts are estimates. */
  readonly estimated?: boolean;
}

export interface Vote<A = unknown> extends Stated<A> {
  readonly count: number;
}

/** What a method's last thought holds. */
export interface Solution<A = unknown> extends Stated<A> {
  /** The winning reply, as the model wrote it or the task's rule repaired it. */
  readonly reply: Pick<Reply, "text" | "reasoning" | "toolCalls" | "probabilities"> &
    Partial<Pick<Reply, "outputTokens" | "logprob">>;
  /** The winner's share of all the samples drawn. It is not the chance of being right. */
  readonly agreement?: number;
  /** The same share for each field of an object. */
  readonly fieldAgreement?: Readonly<Record<string, number>>;
  /** Most votes first. */
  readonly votes?: readonly Vote<A>[];
  readonly tie?: boolean;
  /** What settled the answer, where a method has several ways. */
  readonly decidedBy?: "check" | "majority" | "expert" | "vote" | "score";
  /** The observations that an agent's answer rests on. */
  readonly evidence?: readonly Evidence[];
  /** What supports the answer in its documents, checked by code. Empty when nothing does. */
  readonly citations?: readonly Citation[];
  /** How the method settled on this answer, in words. */
  readonly decision?: string;
}

/** What the task's check said of an answer: 0 fails it, and 1 is perfect. */
export interface Checked {
  readonly score: number;
  readonly feedback?: string;
}

export type Status = "answered" | "failed-check" | "no-answer" | "stopped" | "waiting" | "interrupted" | "failed";

/** A result without its graph. */
export interface Summary<A = unknown>
  extends Pick<Solution<A>, "unit" | "fieldAgreement" | "votes" | "tie" | "decidedBy" | "evidence" | "citations"> {
  readonly runId: string;
  readonly status: Status;
  /** Why the run ended, and what to do about it, in words. */
  readonly reason: string;
  /** The limit that a `stopped` run met. */
  readonly limit?: Exclude<Stop, "waiting" | "interrupted" | "failed">;
  /** The calls that a `waiting` run needs a person to allow or refuse. */
  readonly pending?: readonly PendingCall[];
  /** The answer has no observation, or no citation, to rest on. */
  readonly ungrounded?: boolean;
  /** What kind of error ended a `failed` run. */
  readonly error?: ErrorCode;
  readonly answer: A | null;
  readonly agreement: number | null;
  /** Under a tuned recipe: whether the answer may be used unread, at the recipe's error rate. */
  readonly accepted?: boolean;
  /** Under a tuned recipe: how often labelled rows that scored alike were right. Null with no answer or certificate. */
  readonly confidence?: number | null;
  /** The embedded model's probability of each label, where it answered at once. It is not the chance of being right. */
  readonly probabilities?: Reply["probabilities"];
  /** The verdict of the task's check on the answer. Absent without one, and when time ran out or the run was interrupted. */
  readonly check?: Checked;
  readonly reply?: Solution["reply"];
  /** The id of the thought that holds the answer. */
  readonly thought?: string;
  /** How many model-written thoughts lead to the answer. Candidates that lost a selection do not. */
  readonly volume?: number;
  /** How many of those lie on the longest path to it. */
  readonly latency?: number;
  /** A scorer that works out the true answer steered this run. */
  readonly oracle?: boolean;
  /** Calls that gave no thought, by cause. */
  readonly deadEnds: Readonly<Partial<Record<DeadEnd["cause"], number>>>;
  readonly warnings: readonly string[];
  readonly method: string;
  readonly model: string;
  readonly seed: number;
  readonly seconds: number;
  readonly usage: Usage;
}

export interface Result<A = unknown> extends Summary<A> {
  readonly graph: Graph;
}

/** A thought's answer. A method that built it in code may have left its unit behind in the reply. */
export async function withItsUnit({ call, value }: Thought<Solution>, type: AnswerType, question: string) {
  const { answer, unit, reply, votes } = value;
  if (call || votes || unit !== undefined || type.isUsers || !/^-?\d/.test(String(answer)) || !reply?.text)
    return value;
  const reading = await type.read(reply.text, question);
  return "unit" in reading && reading.answer === answer ? { ...value, unit: reading.unit } : value;
}
