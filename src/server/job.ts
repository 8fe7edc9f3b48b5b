import { withCalls } from "../answers/tool-calls/calls.ts";
import { jsonSchema } from "../answers/typed/json-schema.ts";
import { answerType } from "../answers/types.ts";
import { losing } from "../config/acceptance.ts";
import type { Setup } from "../config/layers.ts";
import type { Prepared } from "../config/prepare.ts";
import { problemFor } from "../config/problem.ts";
import type { Method, ModelRef } from "../core/method.ts";
import { isSafeAddress, type Model } from "../core/model.ts";
import type { Problem, Task } from "../core/task.ts";
import { estimatePrompt } from "../core/tokens.ts";
import { general } from "../tasks/basic.ts";
import type { ClientRequest } from "./client-request.ts";
import { badRequest } from "./errors.ts";
import { limitsTokens, roomForReplies } from "./limits.ts";
import { withSampling } from "./sampling.ts";
import { blindToTools } from "./spec-rules.ts";

/** What a request's model name stands for. */
export interface Target extends Prepared {
  /** What `model` was made from. */
  readonly choice: ModelRef;
  /** What starts the same run again from the command line. Absent when nothing can. */
  readonly setup?: Setup;
  /** The model is asked once, in the client's own words. */
  readonly passes?: boolean;
}

/** A request that can be honoured in full. */
export interface Job extends Target, Pick<ClientRequest, "stop" | "seed" | "warnings"> {
  readonly problem: Problem;
}

export function passingThrough(target: Target): Target {
  return { ...target, task: general, examples: undefined, knowledge: undefined, acceptance: undefined, passes: true };
}

/** Finds all that cannot be honoured, before any call. */
export async function jobFor(target: Target, ask: ClientRequest): Promise<Job> {
  const { passes, budget = {} } = target;
  const { schema, stop, seed, warnings, sampling } = ask;
  const method = passes ? oneCall(ask) : target.method;
  const problem = problemFor(target.task, problemOf(ask));
  checkImages(problem);
  const others = await Promise.all(method.models?.map(target.resolveModel) ?? []);
  for (const model of [target.model, ...others]) checkAbilities(model, problem, ask);
  const blind = problem.tools && blindToTools(method);
  if (blind) {
    const advice = "Use self-consistency, best-of, escalate, mctsr, cot or fot(tree=cot), or leave the tools out.";
    throw badRequest("tools", `${blind} cannot hand a tool call back to the client. ${advice}`);
  }
  if (limitsTokens(budget)) roomForReplies(budget, target.model, estimatePrompt(problem), sampling.maxTokens);

  const { model, settings } = await withSampling(target.model, target.choice, sampling);
  const task = passes ? target.task : taskFor(target, problem, ask);
  const known = settings && !schema ? target.setup : undefined;
  const setup = known && { ...known, settings: { ...known.settings, ...settings } };
  const differs = schema ? "a response format" : model.id !== target.model.id && "its own sampling settings";
  const acceptance = losing(target.acceptance, differs && `the request has ${differs}`);
  return { ...target, method, model, task, problem, acceptance, stop, seed, warnings, setup };
}

function problemOf({ messages, tools, toolChoice, oneCall }: ClientRequest): Problem {
  if (toolChoice === "none") return { messages };
  const forced = toolChoice && toolChoice !== "auto" && { toolChoice };
  return { messages, ...forced, ...(tools?.length && { tools, ...(oneCall && { oneCall }) }) };
}

/** The task under the client's schema and tools. It carries the tools for the steps that rewrite a whole reply. */
function taskFor({ task, examples }: Target, problem: Problem, { schema }: ClientRequest): Task {
  if (schema && (task.answer.kind !== "auto" || task.check || task.examples || examples)) {
    const message = `The task ${task.name} has its own form of answer, so a response format cannot apply. Leave it out.`;
    throw badRequest("response_format", message);
  }
  const answer = schema ? answerType(jsonSchema(schema, "The response's schema")) : task.answer;
  return { ...task, answer: problem.tools ? withCalls(answer, problem) : answer };
}

/** Passing through, for a model that cannot be handed the request as it came. */
function oneCall({ schema, stop }: ClientRequest): Method {
  const method: Method = async (cx, problem) => {
    const [written] = await cx.generate(problem, {
      name: "reply",
      partial: true,
      prompt: (asked) => ({ ...asked, schema, stop }),
      parse: (reply) => [{ answer: reply.text, reply }],
    });
    return written;
  };
  return Object.assign(method, { spec: "pass-through" });
}

export function checkAddress(url: string): void {
  if (isSafeAddress(url)) return;
  throw badRequest(null, `"${url.slice(0, 80)}" is not an https or a data URL. Send the file's content as a data URL.`);
}

function checkImages(problem: Problem): void {
  for (const url of imagesIn(problem)) checkAddress(url);
}

function imagesIn({ messages }: Problem): string[] {
  return messages.flatMap(({ content }) =>
    typeof content === "string" ? [] : content.flatMap((part) => (part.type === "image" ? part.url : [])),
  );
}

/** Only the embedded model is text only. */
function checkAbilities({ name, textOnly, mayTakeTools }: Model, problem: Problem, { sampling }: ClientRequest): void {
  if (!textOnly) return;
  const refuse = (param: string | null, what: string) =>
    badRequest(param, `${name} ${what}. Leave that out, or serve another model.`);
  if (problem.tools && !mayTakeTools) throw refuse("tools", "has no native tool calls");
  if (imagesIn(problem).length > 0) throw refuse(null, "cannot read images");
  if (sampling.presencePenalty || sampling.frequencyPenalty)
    throw refuse(null, "takes no presence or frequency penalty");
}
