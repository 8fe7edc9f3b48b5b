import {
  type Attributes,
  type Context,
  context,
  propagation,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import { splitName } from "../config/models.ts";
import type { RunEvent } from "../core/events.ts";
import type { Summary, Usage } from "../core/result.ts";

type Tokens = Partial<Pick<Usage, "inputTokens" | "outputTokens">>;

interface Traced {
  readonly span: Span;
  /** The calls that have been asked for, by key. A span starts only once its call is known to have gone out. */
  readonly calls: Map<string, { readonly model: string; readonly at: number; readonly settings: Attributes }>;
  usage: Pick<Usage, "calls" | "inputTokens" | "outputTokens">;
}

/** The conventions' names for providers, by ours and the AI SDK's. */
const PROVIDERS = new Map(
  Object.entries({
    google: "gcp.gemini",
    vertex: "gcp.vertex_ai",
    googleVertex: "gcp.vertex_ai",
    azure: "azure.ai.openai",
    "amazon-bedrock": "aws.bedrock",
    bedrock: "aws.bedrock",
    xai: "x_ai",
    mistral: "mistral_ai",
    moonshotai: "moonshot_ai",
    watsonx: "ibm.watsonx.ai",
    cohere: "cohere",
    perplexity: "perplexity",
  }),
);

/**
 * An `onEvent` listener that makes OpenTelemetry spans: one for each run, and under it one for each model call. They
 * hold no prompt or reply. One listener serves any number of runs.
 */
export function traceRuns(tracer?: Tracer): (event: RunEvent) => void {
  return traceRunsUnder(undefined, tracer);
}

/** With no `parent`, a run's span goes under whichever is active as it starts. */
export function traceRunsUnder(parent: Context | undefined, tracer = trace.getTracer("coppice")) {
  const runs = new Map<string, Traced>();

  function endCall(run: Traced, key: string, at: number, attributes: Attributes, error?: string): void {
    const call = run.calls.get(key);
    if (!call) return;
    run.calls.delete(key);
    const span = startCall(call.model, trace.setSpan(context.active(), run.span), tracer, call.at);
    endSpan(span, { ...call.settings, ...attributes }, error, at);
  }

  return (event: RunEvent): void => {
    const { runId, at } = event;
    if (event.type === "run-started") {
      const { method, model } = event.header;
      // A spec's options would give every variant a span name of its own.
      const name = method.replace(/\(.*/s, "");
      const attributes = {
        ...naming("invoke_agent", model),
        "gen_ai.agent.name": name,
        "coppice.method": method,
        "coppice.run.id": runId,
      };
      const span = tracer.startSpan(`invoke_agent ${name}`, { attributes, startTime: new Date(at) }, parent);
      if (span.isRecording())
        runs.set(runId, { span, calls: new Map(), usage: { calls: 0, inputTokens: 0, outputTokens: 0 } });
    }
    const run = runs.get(runId);
    if (!run) return;
    if (event.type === "request") {
      const { temperature, maxTokens } = event.request;
      const settings = { "gen_ai.request.temperature": temperature, "gen_ai.request.max_tokens": maxTokens };
      for (const key of event.keys) if (!run.calls.has(key)) run.calls.set(key, { model: event.model, at, settings });
    } else if (event.type === "reply") {
      const [before, now] = [run.usage, event.usage];
      run.usage = now;
      const own = {
        inputTokens: now.inputTokens - before.inputTokens,
        outputTokens: now.outputTokens - before.outputTokens,
      };
      // A resumed run's first total also holds all that went before.
      const tokens = now.calls === before.calls + 1 ? tokensOf(own) : {};
      endCall(run, event.key, at, { ...tokens, "coppice.cached": event.cached });
    } else if (event.type === "dead-end" && event.deadEnd.cause === "lost") {
      endCall(run, event.deadEnd.call ?? "", at, {}, "provider");
    } else if (event.type === "run-finished") {
      runs.delete(runId);
      endSpan(run.span, endingOf(event.summary), event.summary.error, at);
    }
  };
}

/** The span that a framework has opened for this request, or else the one that its headers name. */
export function callersTrace(headers: Headers): Context {
  const active = context.active();
  if (trace.getSpan(active)) return active;
  return propagation.extract(active, headers, {
    get: (_, name) => headers.get(name) ?? undefined,
    keys: () => [...headers.keys()],
  });
}

export function startCall(model: string, parent: Context, tracer = trace.getTracer("coppice"), at = Date.now()): Span {
  const options = { kind: SpanKind.CLIENT, attributes: naming("chat", model), startTime: new Date(at) };
  return tracer.startSpan(`chat ${splitName(model).rest}`, options, parent);
}

export function endSpan(span: Span, attributes: Attributes, error?: string, at = Date.now()): void {
  span.setAttributes({ ...attributes, "error.type": error });
  if (error) span.setStatus({ code: SpanStatusCode.ERROR });
  span.end(new Date(at));
}

export function tokensOf({ inputTokens, outputTokens }: Tokens): Attributes {
  return { "gen_ai.usage.input_tokens": inputTokens, "gen_ai.usage.output_tokens": outputTokens };
}

/** A model with no provider is at an endpoint that speaks OpenAI's protocol. */
function naming(operation: string, model: string): Attributes {
  const { prefix = "openai", rest } = splitName(model);
  const [vendor = ""] = model.split(":");
  const known = vendor === model ? undefined : PROVIDERS.get(vendor);
  return {
    "gen_ai.operation.name": operation,
    "gen_ai.provider.name": known ?? prefix,
    "gen_ai.request.model": known ? model.slice(vendor.length + 1) : rest,
  };
}

function endingOf({ status, agreement, usage }: Summary): Attributes {
  return {
    ...tokensOf(usage),
    "coppice.status": status,
    "coppice.calls": usage.calls,
    "coppice.agreement": agreement ?? undefined,
    "coppice.cost_usd": usage.costUsd ?? undefined,
  };
}
