import { isTyped, typedJson } from "../answers/kinds/schema.ts";
import { withoutTokens } from "../answers/reading/reply.ts";
import { withToolCalls } from "../answers/tool-calls/written-calls.ts";
import { type RunOptions, run } from "../config/run.ts";
import { seedOf } from "../config/solve.ts";
import { CoppiceError } from "../core/errors.ts";
import type { Store } from "../core/events.ts";
import { canonical } from "../core/json.ts";
import type { Reply } from "../core/model.ts";
import type { Result, Summary } from "../core/result.ts";
import { questionOf } from "../core/task.ts";
import { isChainStep } from "../methods/chain.ts";
import { splitReasoning } from "../models/split-reasoning.ts";
import { asInstructed } from "./bare-answer.ts";
import { HttpError } from "./errors.ts";
import type { Job } from "./job.ts";

/** What goes back to the client. */
export interface Outcome {
  readonly reply: Pick<Reply, "text" | "reasoning" | "toolCalls" | "opaque" | "finish">;
  readonly summary: Summary;
  /** The parts of the summary's tokens that are billed at prices of their own. */
  readonly tokens: { readonly cacheRead: number; readonly cacheWrite: number; readonly reasoning: number };
}

type Hooks = Pick<RunOptions, "store" | "recipe" | "signal" | "onEvent"> & { readonly runId: string };

/** Runs a job. Throws when it ends with nothing to send. */
export async function answer(job: Job, hooks: Hooks): Promise<Outcome> {
  const { seed = seedOf(hooks.runId) } = job;
  const replies = new Map<string, Reply>();
  const store = collectingReplies(job, replies, hooks.store);
  const result = await run({ ...job, ...hooks, seed, store, keepsWhole: true });
  hooks.signal?.throwIfAborted();
  if (result.status === "waiting") throw unapproved(result, hooks.recipe !== undefined);
  const { graph: _graph, ...summary } = result;
  const reply =
    result.status === "failed" ? undefined : (winner(job, result, replies) ?? replyWithoutAnswer(job, result, replies));
  if (!reply) throw failureOf(result);
  const warnings = [...(job.warnings ?? []), ...summary.warnings];
  return { reply, summary: { ...summary, warnings }, tokens: tokensApart(replies.values()) };
}

function tokensApart(replies: Iterable<Reply>): Outcome["tokens"] {
  const tokens = { cacheRead: 0, cacheWrite: 0, reasoning: 0 };
  for (const { cacheReadTokens = 0, cacheWriteTokens = 0, reasoningTokens = 0 } of replies) {
    tokens.cacheRead += cacheReadTokens;
    tokens.cacheWrite += cacheWriteTokens;
    tokens.reasoning += reasoningTokens;
  }
  return tokens;
}

function unapproved({ reason, runId }: Result, resumable: boolean): HttpError {
  const advice = resumable
    ? `The operator can decide with: coppice resume ${runId} --approve (or --deny)`
    : "Offer the method only tools that need none.";
  return new HttpError(422, "approval_required", `${reason} A request cannot give approval. ${advice}`);
}

function failureOf({ error, status, reason, warnings, graph }: Result): CoppiceError {
  if (status !== "no-answer") return new CoppiceError(error ?? (status === "stopped" ? "budget" : "method"), reason);
  // A client has no other way to learn what was wrong with the replies.
  const why = graph.deadEnds.findLast(({ detail }) => detail)?.detail ?? warnings.at(-1) ?? "";
  return new CoppiceError("method", reason.includes(why) ? reason : `${reason} ${why}`);
}

/** What a client is told about the run, beside the protocol's own fields. Each is as in `solve`'s result. */
export function coppiceField(summary: Summary) {
  const {
    runId,
    status,
    reason,
    answer,
    unit,
    agreement,
    accepted,
    confidence,
    citations,
    ungrounded,
    usage,
    warnings,
  } = summary;
  return {
    runId,
    status,
    reason,
    answer,
    unit,
    agreement,
    accepted,
    confidence,
    citations,
    ungrounded,
    usage,
    warnings,
  };
}

/** A result holds only part of a reply, so the whole of each is kept on its way to the journal. */
function collectingReplies(job: Job, replies: Map<string, Reply>, store: Store | undefined): Store {
  return {
    record: (event) => store?.record(event),
    journal: {
      read: async (root) => store?.journal.read(root) ?? [],
      async append(root, entries) {
        for (const { key, reply } of entries)
          if (reply) replies.set(key, job.passes ? reply : withToolCalls(reply, job.problem.tools));
        await store?.journal.append(root, entries);
      },
    },
  };
}

function winner(job: Job, { reply, answer, unit }: Result, replies: Map<string, Reply>): Outcome["reply"] | undefined {
  if (!reply || job.passes) return undefined;
  if (reply.toolCalls?.length) {
    const calls = canonical(reply.toolCalls);
    const written = [...replies.values()].find(({ toolCalls }) => canonical(toolCalls) === calls);
    return { ...(written ?? reply), finish: "tool-calls" };
  }
  // The model's text wraps a typed answer in its reasoning.
  const written = {
    text: withoutTokens(reply.text, questionOf(job.problem)),
    reasoning: reply.reasoning,
    finish: "stop",
  } as const;
  const type = job.task.answer;
  if (isTyped(type)) return { ...written, text: typedJson(answer, type.shape, reply.text) };
  return cutAt({ ...written, ...asInstructed(written, { answer, unit }, job.task, job.problem.messages) }, job.stop);
}

/**
 * A chat can go on without an answer: the model may decline, ask back, or run out of room. When every sample did so,
 * the first is sent as it is, unless the client or the task counts on a form.
 */
function replyWithoutAnswer(
  job: Job,
  { graph, status }: Result,
  replies: Map<string, Reply>,
): Outcome["reply"] | undefined {
  if (job.passes) return [...replies.values()][0];
  const isChat = job.task.answer.kind === "auto" && !job.task.check && !job.problem.toolChoice;
  const hasAnswers = graph.thoughts.some(({ call, value }) => call && !("invalid" in Object(value)));
  if (!isChat || status === "interrupted" || hasAnswers) return undefined;
  const wholes = [...graph.thoughts, ...graph.deadEnds].filter(({ step }) => isChainStep(step));
  const reply = wholes
    .map(({ call = "" }) => replies.get(call))
    .find((one) => one && !one.toolCalls && (one.text || one.finish !== "stop"));
  return reply && cutAt(reply, job.stop);
}

/** A client's stop strings end what it is sent. Given to the model, they would cut its working short. */
function cutAt(reply: Outcome["reply"], stop: Job["stop"]): Outcome["reply"] {
  if (!stop?.length) return reply;
  const { text, stopped } = splitReasoning(reply.text, stop);
  return { ...reply, text, finish: stopped && reply.finish === "length" ? "stop" : reply.finish };
}
