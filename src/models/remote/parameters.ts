import { boundedMap } from "../../answers/memo.ts";
import { hash } from "../../core/json.ts";
import { type ModelRequest, type ModelSettings, textOf } from "../../core/model.ts";
import { estimatePrompt, generousTokens } from "../../core/tokens.ts";
import type { Backend, Call } from "./backend.ts";
import { type Failure, quote } from "./failure.ts";
import { type Change, LEAST_LIMIT, type Lesson, suggestions } from "./lessons.ts";

/** The most that OpenAI, Groq and vLLM take. */
const MAX_STOPS = 4;
const KEPT_CHARACTERS = 1_000_000;
/** What a chat template may add to a prompt. */
const TEMPLATE_TOKENS = 128;
const OUTCOMES: Partial<Record<Change["kind"], string>> = {
  stop: "replies are cut here instead",
  tool_choice: "the prompt alone asks for the call",
  response_format: "replies are checked afterwards",
};

/**
 * Decides which optional parameters go out, and remembers what one model on one endpoint has refused.
 * A server's clients share a model, so a lesson holds only for the value that was refused, in a request of that shape.
 */
export function createParameters(backend: Backend, settings: ModelSettings) {
  const { quirks, label } = backend;
  const learned = boundedMap<Lesson>(KEPT_CHARACTERS, ({ failure }) => failure.message.length);
  let hasLearned = false;
  let mostChoices = quirks.maxChoices;
  /** A server applies `stop` to reasoning too, so it is sent only to a model that has been seen not to reason. */
  let reasons: boolean | undefined = settings.reasoningMarkers || settings.reasoningEffort ? true : undefined;

  const effortOf = (request: ModelRequest) => request.reasoningEffort ?? settings.reasoningEffort;
  const temperatureOf = (request: ModelRequest) => request.temperature ?? settings.temperature;
  const said = ({ failure }: Lesson) => quote(failure.message, backend.secrets());

  function keyOf(kind: Change["kind"], request: ModelRequest, value?: unknown): string {
    if (kind === "limit-field" || kind === "allowance") return kind;
    // vLLM refuses n at a temperature of 0, and some models refuse it with a schema.
    const more = kind === "n" && [temperatureOf(request) === 0, Boolean(request.schema), Boolean(request.logprobs)];
    return hash([kind, value ?? null, effortOf(request) ?? null, Boolean(request.tools?.length), more]);
  }

  function recall(kind: Change["kind"], request: ModelRequest, trial: readonly Lesson[], value?: unknown) {
    if (!hasLearned && trial.length === 0) return undefined;
    const key = keyOf(kind, request, value);
    return trial.findLast((lesson) => lesson.key === key) ?? learned.get(key);
  }

  function usesResponses(request: ModelRequest, trial: readonly Lesson[]): boolean {
    const isKnown = backend.needsResponses?.(Boolean(request.tools?.length), effortOf(request));
    return isKnown || recall("responses", request, trial) !== undefined;
  }

  /** The most replies that one request can bring. */
  function maxChoices(request: ModelRequest, trial: readonly Lesson[] = []): number {
    return usesResponses(request, trial) ? 1 : Math.min(mostChoices, mostOf(recall("n", request, trial)));
  }

  function limitFor(request: ModelRequest, trial: readonly Lesson[], notes: string[]): number | undefined {
    const wanted = request.maxTokens ?? settings.replyTokens;
    if (wanted === undefined) return undefined;
    const allowance = recall("allowance", request, trial);
    const room = allowance && mostOf(allowance) - estimatePrompt(request, generousTokens) - TEMPLATE_TOKENS;
    const lowered = trial.findLast(({ change }) => change.kind === "limit") ?? recall("limit", request, trial, wanted);
    const limit = Math.min(wanted, Math.max(room ?? Infinity, LEAST_LIMIT), mostOf(lowered));
    const cause = lowered ?? allowance;
    if (cause && limit < wanted)
      notes.push(`${label} has no room for the reply limit, so it was lowered (${said(cause)}).`);
    return limit;
  }

  function plan(request: ModelRequest, n: number, trial: readonly Lesson[] = []): Call {
    const notes: string[] = [];
    function unlessRefused<T>(kind: Change["kind"], value: T | undefined): T | undefined {
      if (value === undefined) return undefined;
      const lesson = recall(kind, request, trial, value);
      if (lesson) notes.push(`${label} refused ${kind}, so ${OUTCOMES[kind] ?? "it was left out"} (${said(lesson)}).`);
      return lesson ? undefined : value;
    }
    function unlessLacking<T>(lacks: boolean | undefined, note: string, value: T | undefined): T | undefined {
      if (lacks && value !== undefined) notes.push(`${label} ${note}.`);
      return lacks ? undefined : value;
    }

    function json(): Call["json"] {
      const schema = unlessLacking(
        quirks.noSchema,
        "cannot enforce a schema, so replies are checked afterwards",
        request.schema,
      );
      // JSON mode writes only objects, and OpenAI refuses it unless the prompt has the word.
      const fits = () =>
        request.schema?.type === "object" && request.messages.some((each) => /json/i.test(textOf(each)));
      return (
        unlessRefused("response_format", schema && { schema }) ??
        unlessRefused("response_format", fits() ? {} : undefined)
      );
    }

    const maxTokens = limitFor(request, trial, notes);
    const renamed = maxTokens === undefined ? undefined : recall("limit-field", request, trial);
    const usual = quirks.limitField ?? "max_tokens";
    const limitField = !renamed ? usual : usual === "max_tokens" ? "max_completion_tokens" : "max_tokens";
    if (renamed) notes.push(`${label} refused ${usual}, so the limit was sent as ${limitField} (${said(renamed)}).`);
    const responses = usesResponses(request, trial);
    const stopIsSafe = reasons === false && !request.reasoningEffort && !request.schema && !request.tools?.length;
    const stop = stopIsSafe && !responses ? request.stop?.filter((each) => each.trim()).slice(0, MAX_STOPS) : undefined;
    const hasNoLogprobs = quirks.unsupported?.includes("logprobs");
    const logprobs = unlessLacking(
      hasNoLogprobs,
      "does not support logprobs, so it was left out",
      request.logprobs || undefined,
    );
    const isUnforced = request.toolChoice && !unlessRefused("tool_choice", request.toolChoice);
    return {
      request: isUnforced ? unforced(request) : request,
      n: Math.min(n, maxChoices(request, trial)),
      maxTokens,
      limitField,
      temperature: unlessRefused("temperature", temperatureOf(request)),
      reasoningEffort: unlessRefused("reasoning_effort", effortOf(request)),
      stop: unlessRefused("stop", stop?.length ? stop : undefined),
      logprobs: unlessRefused("logprobs", logprobs),
      json: json(),
      responses,
      notes,
    };
  }

  /** The next change to try, if any. Each takes something out of the call or is made once, so the attempts are bounded. */
  function learn(request: ModelRequest, call: Call, failure: Failure, trial: readonly Lesson[]): Lesson | undefined {
    const values: Partial<Record<Change["kind"], unknown>> = {
      temperature: call.temperature,
      reasoning_effort: call.reasoningEffort,
      stop: call.stop,
      logprobs: call.logprobs,
      tool_choice: request.toolChoice,
      response_format: call.json,
      limit: request.maxTokens ?? settings.replyTokens,
    };
    for (const change of suggestions(call, failure)) {
      const { kind } = change;
      if (kind === "responses" && (call.responses || !backend.needsResponses)) continue;
      if (kind === "limit-field" && call.limitField !== (quirks.limitField ?? "max_tokens")) continue;
      // Room that this prompt's length, or a low balance, took away is there for the next request.
      const isOwn = kind === "limit" && failure.kind !== "refused";
      const lesson = { change, failure, key: isOwn ? undefined : keyOf(kind, request, values[kind]) };
      if (kind === "allowance") {
        if (estimatePrompt(request) > mostOf(lesson) * 1.25) return undefined;
        if (Number(limitFor(request, [...trial, lesson], [])) >= Number(call.maxTokens)) continue;
      }
      return lesson;
    }
    return undefined;
  }

  /** Remembers the lessons of a call that was answered, but for any after which the same refusal came again. */
  function keep(trial: readonly Lesson[]): void {
    for (const [index, lesson] of trial.entries()) {
      const { key, change, failure } = lesson;
      const later = trial.slice(index + 1);
      const wasIdle = later.some(
        (next) => next.change.kind !== change.kind && next.failure.message === failure.message,
      );
      if (key === undefined || wasIdle) continue;
      learned.set(key, lesson);
      hasLearned = true;
    }
  }

  /** For a server that ignores `n`. */
  function limitChoices(most: number): void {
    mostChoices = Math.min(mostChoices, most);
  }

  function sawReasoning(seen: boolean): void {
    reasons ||= seen;
  }

  return { plan, learn, keep, limitChoices, sawReasoning, maxChoices };
}

function mostOf(lesson: Lesson | undefined): number {
  return lesson && "most" in lesson.change ? lesson.change.most : Infinity;
}

/** Where a call cannot be forced, the tool that was named is the only one on offer. */
function unforced({ toolChoice, ...request }: ModelRequest): ModelRequest {
  if (typeof toolChoice !== "object") return request;
  return { ...request, tools: request.tools?.filter(({ name }) => name === toolChoice.name) };
}
