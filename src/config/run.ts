import type { LimitNames } from "../core/ending.ts";
import type { Retriever } from "../core/knowledge.ts";
import type { Progress } from "../core/model.ts";
import type { Result, Summary } from "../core/result.ts";
import { type EngineOptions, runEngine } from "../core/run.ts";
import { type FailureMemory, lessonsFrom } from "../methods/correction/lessons.ts";
import { NEIGHBOURS_HEADING } from "../methods/prompts.ts";
import { checkMethod } from "../methods/traits.ts";
import { type Acceptance, losing, signalsOf, verdictOn } from "./acceptance.ts";
import { type Examples, withExamples } from "./examples/index.ts";
import { dividingLongInput } from "./long-input.ts";

export const UNUSED_KNOWLEDGE = "The knowledge base is unused. Use fot, or wrap a method, as in augment(method=cot).";
const UNUSED_TOOLS = "The tools are unused, since this method never acts. Use react, alone or as in fot(tree=react).";

export const LIMIT_NAMES: LimitNames = {
  time: "--timeout (budget.seconds)",
  cost: "--max-cost (budget.costUsd)",
  tokens: "--max-tokens (budget.tokens)",
  calls: "--max-calls (budget.calls)",
  reply: "--reply-tokens (the model's replyTokens)",
};

export interface RunOptions extends Omit<EngineOptions, "extensions" | "limitNames" | "assess"> {
  readonly acceptance?: Acceptance;
  readonly examples?: Examples;
  readonly memory?: FailureMemory;
  /** A problem too long for the context fails, as a client of the server expects, and is not divided. */
  readonly keepsWhole?: boolean;
}

/** Runs the engine with the memory of failures, and with advice that names Coppice's own methods and flags. */
export async function run(options: RunOptions): Promise<Result> {
  const { problem, method, task, parent, knowledge: base, memory, replay } = options;
  if (problem.tools?.length) checkMethod(method, { task, inner: false, hasCallerTools: true });
  let retrieved = false;
  const knowledge: Retriever | undefined =
    base &&
    ((question, count) => {
      retrieved = true;
      return base(question, count);
    });

  function warnOfUnused(warn: (message: string) => void): void {
    // An evaluation compares methods with and without these.
    if (parent) return;
    if (base && !retrieved) warn(UNUSED_KNOWLEDGE);
    if (task.tools?.length && method.acts === false) warn(UNUSED_TOOLS);
  }

  const acceptance = losing(options.acceptance, unlikeTunedRuns(options));
  const assess = acceptance && ((summary: Summary) => verdictOn(signalsOf(summary), acceptance));
  function warnOfLoss(warn: (message: string) => void): void {
    // A job says it once, before its first row.
    if (acceptance?.lost && !(parent && options.acceptance?.lost)) warn(acceptance.lost);
  }

  const extensions = [{ finish: warnOfUnused }, { finish: warnOfLoss }, lessonsFrom(replay ? undefined : memory)];
  const fitted = options.keepsWhole ? method : dividingLongInput(method);
  return runEngine({
    ...options,
    method: fitted,
    ...learning({ ...options, method: fitted }),
    knowledge,
    extensions,
    assess,
    limitNames: LIMIT_NAMES,
  });
}

function learning({ examples, method, store, signal, runId = "", onEvent }: RunOptions): Partial<EngineOptions> {
  if (!examples) return {};
  const onProgress = (progress: Progress) => onEvent?.({ type: "progress", progress, runId, at: Date.now() });
  const encoding = { signal: signal ?? new AbortController().signal, onProgress, keep: store?.onDisk };
  return { method: withExamples(method, examples, encoding), keepBefore: NEIGHBOURS_HEADING };
}

function unlikeTunedRuns({ acceptance, problem, edit, review, memory }: RunOptions): string | undefined {
  if (edit || review) return "a person could rewrite this run's thoughts";
  if (memory) return "a memory of failures adds to the prompt";
  if (problem.tools?.length) return "this problem offers tools";
  const isConversation = problem.messages.length > 1 && !acceptance?.rule.conversations;
  return isConversation ? "it was tuned on lone questions, and this problem has other messages too" : undefined;
}
