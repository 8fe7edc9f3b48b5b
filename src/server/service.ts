import { storedSetup } from "../config/layers.ts";
import type { RunEvent, Store } from "../core/events.ts";
import { newRunId } from "../core/run.ts";
import { relayOf } from "../models/openai/relay.ts";
import type { Fields } from "../models/remote/untyped-json.ts";
import { answer } from "./answer.ts";
import { asHttpError, badRequest, jsonResponse } from "./errors.ts";
import { type Exchange, type LogFields, RUN_HEADER, type Served } from "./exchange.ts";
import { type Job, jobFor, passingThrough, type Target } from "./job.ts";
import { progressText } from "./progress.ts";
import { relayed } from "./relay.ts";
import { openSignatures } from "./signatures.ts";
import type { Targets } from "./targets.ts";
import { traceRunsUnder } from "./telemetry.ts";
import { openEventStream } from "./wire/event-stream.ts";
import type { Protocol, Replying } from "./wire/protocol.ts";

/** Retention knows the server's runs by it. */
export const RUN_PREFIX = "api-";
/** How an endpoint says that it has no such route. */
const NO_ROUTE = [404, 405, 501];

export interface ServiceOptions {
  readonly targets: Targets;
  readonly store?: Store;
  readonly keepAliveSeconds: number;
  /** The command line set the server up, and so can start its runs again. */
  readonly isCommand: boolean;
}

/** Answers one request's body, in either protocol. */
export function openService({ targets, store, keepAliveSeconds, isCommand }: ServiceOptions) {
  const signatures = openSignatures();

  async function relayIfPossible(protocol: Protocol, body: Fields, target: Target, exchange: Exchange) {
    const relay = target.passes && relayOf(target.model);
    if (!relay || protocol.refersBack?.(body)) return undefined;
    const served = await relayed(relay, protocol.route, body, target, exchange);
    // Many endpoints know only chat completions.
    return protocol.route === "responses" && NO_ROUTE.includes(served.response.status) ? undefined : served;
  }

  async function work(job: Job, runId: string, exchange: Exchange, listener?: (event: RunEvent) => void) {
    const traced = traceRunsUnder(exchange.trace);
    const onEvent = (event: RunEvent): void => {
      if (event.type === "run-finished") Object.assign(exchange.logFields, logFieldsOf(event));
      listener?.(event);
      traced(event);
    };
    // A recipe's own labelled rows would be copied for every request, which only a wait for approval is worth.
    const isHeavy = Array.isArray(job.setup?.settings.examples) && !job.task.tools?.length;
    const recipe = store && isCommand && job.setup && !isHeavy ? storedSetup(job.setup, job.model) : undefined;
    const kept = job.passes || exchange.logFields.store === false ? {} : { store, recipe };
    const outcome = await answer(job, { ...kept, runId, signal: exchange.signal, onEvent });
    signatures.keep(job.problem.messages, outcome.reply);
    return outcome;
  }

  /** Holds the headers back until the first call, since a method refuses what it cannot do as it starts. */
  async function streamed(job: Job, runId: string, replying: Replying, exchange: Exchange): Promise<Served> {
    const events = openEventStream(exchange.abandon);
    const writer = replying.stream(events);
    const narrate = job.passes ? undefined : progressText(writer.think);
    let begin = (): void => {};
    const begun = new Promise<void>((resolve) => {
      begin = resolve;
    });
    const outcome = work(job, runId, exchange, (event) => {
      if (event.type === "request") begin();
      narrate?.(event);
    });
    await Promise.race([begun, outcome]);
    const until = outcome
      .then((done) => {
        if (done.reply.reasoning) writer.think(`${job.passes ? "" : "\n"}${done.reply.reasoning}`);
        writer.finish(done);
      })
      .catch((error) => {
        writer.fail(asHttpError(error));
        throw error;
      })
      .finally(events.close);
    return { response: events.respond({ [RUN_HEADER]: runId }, keepAliveSeconds), until };
  }

  return async (protocol: Protocol, body: Fields, headers: Headers, exchange: Exchange): Promise<Served> => {
    const { model } = body;
    if (body.store === false) exchange.logFields.store = false;
    if (typeof model !== "string" || model === "") {
      throw badRequest("model", 'Give "model": a method such as "self-consistency", a recipe or a model.');
    }
    const named = await targets.find(model);
    // A chat's title is not worth a search.
    const target = headers.get("x-openwebui-task") ? passingThrough(named) : named;
    Object.assign(exchange.logFields, { model: model.slice(0, 200), stream: body.stream === true });
    const relay = await relayIfPossible(protocol, body, target, exchange);
    if (relay) return relay;

    const runId = RUN_PREFIX + newRunId();
    const { ask, replying } = protocol.read(body, runId);
    const job = await jobFor(target, { ...ask, messages: signatures.restore(ask.messages) });
    exchange.logFields.runId = runId;
    if (body.stream === true) return streamed(job, runId, replying, exchange);
    return { response: jsonResponse(replying.whole(await work(job, runId, exchange)), 200, { [RUN_HEADER]: runId }) };
  };
}

function logFieldsOf({ summary: { usage, agreement } }: Extract<RunEvent, { type: "run-finished" }>): LogFields {
  const { calls, inputTokens, outputTokens, costUsd } = usage;
  return { calls, inputTokens, outputTokens, costUsd, agreement };
}
