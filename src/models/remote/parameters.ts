import { hash } from "../../core/json.ts";
import { type ModelRequest, type ModelSettings, textOf } from "../../core/model.ts";
import type { Backend, Call } from "./backend.ts";
import { type Failure, quote } from "./failure.ts";

/** How servers name each parameter when they refuse it. */
const NAMES = {
  n: /(?<![\w\\/-])n(?![\w/-])|\bn_cmpl\b|candidate_?count|multiple (candidates|choices)|one completion choice/i,
  temperature: /\btemperature\b/i,
  reasoning_effort: /\breasoning[_. ]?effort\b|support thinking|think value/i,
  max_tokens: /\bmax_(completion_)?tokens\b/,
  stop: /\bstop(_?sequences)?\b/i,
  logprobs: /logprobs\b/i,
  response_format: /response_?(format|schema|mime_?type)|json[_ ](schema|object|mode)|structured output|grammar/i,
};
type Parameter = keyof typeof NAMES;

const TOO_LARGE = /too large|at most|less than|greater than|maximum|range|between|<=/i;
const BAD_SCHEMA = /invalid (json )?schema|schema conversion|grammar/i;
/** The most that OpenAI, Groq and vLLM take. */
const MAX_STOPS = 4;

/** Decides which optional parameters go out, and remembers what one model on one endpoint has refused. */
export function createParameters(backend: Backend, settings: ModelSettings) {
  const { quirks, label } = backend;
  /** Each refused parameter or format, with the note that tells the user. */
  const refused = new Map<string, string>(
    quirks.unsupported?.map((name) => [name, `${label} does not support ${name}, so it was left out.`]),
  );
  if (quirks.noSchema)
    refused.set("json_schema", `${label} cannot enforce a schema, so replies are checked afterwards.`);
  let maxChoices = quirks.maxChoices;
  let limitField = quirks.limitField ?? "max_tokens";
  /** A server applies `stop` to reasoning too, so it is sent only to a model that has been seen not to reason. */
  let reasons: boolean | undefined = settings.reasoningMarkers || settings.reasoningEffort ? true : undefined;

  function plan(request: ModelRequest, n: number): Call {
    const notes: string[] = [];
    function unlessRefused<T>(name: string, value: T | undefined): T | undefined {
      const note = value === undefined ? undefined : refused.get(name);
      if (note === undefined) return value;
      notes.push(note);
      return undefined;
    }

    const unlessValueRefused = <T>(name: Parameter, value: T | undefined) =>
      unlessRefused(`${name}=${value}`, unlessRefused(name, value));

    function json(): Call["json"] {
      const schema = unlessRefused("json_schema", request.schema);
      if (schema && unlessRefused(hash(schema), schema)) return { schema };
      // JSON mode writes only objects, and OpenAI refuses it unless the prompt has the word.
      const fits = request.schema?.type === "object" && request.messages.some((each) => /json/i.test(textOf(each)));
      return fits ? unlessRefused("json_object", {}) : undefined;
    }

    const maxTokens = request.maxTokens ?? settings.replyTokens;
    const stopIsSafe = reasons === false && !request.reasoningEffort && !request.schema && !request.tools?.length;
    const stop = stopIsSafe ? request.stop?.filter((each) => each.trim()).slice(0, MAX_STOPS) : undefined;
    for (const field of ["max_tokens", "max_completion_tokens"]) unlessRefused(field, maxTokens);
    return {
      request,
      n,
      maxTokens,
      limitField,
      temperature: unlessValueRefused("temperature", request.temperature ?? settings.temperature),
      reasoningEffort: unlessValueRefused("reasoning_effort", request.reasoningEffort ?? settings.reasoningEffort),
      stop: unlessRefused("stop", stop?.length ? stop : undefined),
      logprobs: unlessRefused("logprobs", request.logprobs || undefined),
      json: json(),
      notes,
    };
  }

  /**
   * Whether the call is worth sending again. It judges by what this call sent, since many in flight can be refused for
   * one reason. Each yes rules out something that was sent, so the attempts are bounded.
   */
  function learn(call: Call, failure: Failure): boolean {
    const parameter = blamed(call, failure);
    if (parameter === undefined) return false;
    // Older llama.cpp servers refuse n with a 500.
    const isOldRefusal = parameter === "n" && /one completion choice/i.test(failure.message);
    if (failure.kind !== "refused" && !isOldRefusal) return false;

    function refuse(key: string, name: string, outcome: string): true {
      const said = quote(failure.message, backend.secrets());
      if (!refused.has(key)) refused.set(key, `${label} refused ${name}, so ${outcome} (${said}).`);
      return true;
    }

    switch (parameter) {
      case "n":
        // llama.cpp: "n_cmpl cannot be greater than the number of slots, please increase -np".
        limitChoices(/slots/.test(failure.message) ? Math.ceil(call.n / 2) : 1);
        return true;
      case "max_tokens": {
        // The cap guards the budget, so it is renamed but never dropped.
        const other = call.limitField === "max_tokens" ? "max_completion_tokens" : "max_tokens";
        if (refused.has(other) || TOO_LARGE.test(failure.message)) return false;
        limitField = other;
        return refuse(call.limitField, call.limitField, `the limit was sent as ${other}`);
      }
      case "response_format": {
        const schema = call.json?.schema;
        const outcome = "replies are checked afterwards";
        if (!schema) return refuse("json_object", "response_format json_object", outcome);
        return refuse(
          BAD_SCHEMA.test(failure.message) ? hash(schema) : "json_schema",
          "response_format json_schema",
          outcome,
        );
      }
      case "temperature":
      case "reasoning_effort": {
        // A server's clients share this model, and one's bad value must not cost the others their setting.
        const value = parameter === "temperature" ? call.temperature : call.reasoningEffort;
        const isAboutValue = parameter === "reasoning_effort" || TOO_LARGE.test(failure.message);
        return refuse(isAboutValue ? `${parameter}=${value}` : parameter, parameter, "it was left out");
      }
      default:
        return refuse(parameter, parameter, parameter === "stop" ? "replies are cut here instead" : "it was left out");
    }
  }

  function limitChoices(most: number): void {
    maxChoices = Math.min(maxChoices, most);
  }

  function sawReasoning(seen: boolean): void {
    reasons ||= seen;
  }

  return { plan, learn, limitChoices, sawReasoning, maxChoices: () => maxChoices };
}

/** Of the parameters that were sent, the one that the server names first. */
function blamed(call: Call, { message, details }: Failure): Parameter | undefined {
  const sent: [Parameter, unknown][] = [
    ["n", call.n > 1 || undefined],
    ["temperature", call.temperature],
    ["reasoning_effort", call.reasoningEffort],
    ["max_tokens", call.maxTokens],
    ["stop", call.stop],
    ["logprobs", call.logprobs],
    ["response_format", call.json],
  ];
  const firstIn = (text: string) =>
    sent
      .map(([name, value]) => ({ name, at: value === undefined ? -1 : text.search(NAMES[name]) }))
      .filter(({ at }) => at >= 0)
      .sort((a, b) => a.at - b.at)[0]?.name;
  // A complaint about the messages may quote them, and they can hold any word.
  if (details.param?.startsWith("messages")) return undefined;
  return firstIn(details.param ?? "") ?? firstIn(message);
}
