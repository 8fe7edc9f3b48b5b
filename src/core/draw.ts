import type { Editor, Reader } from "./edits.ts";
import { messageOf } from "./errors.ts";
import type { EventBody } from "./events.ts";
import type { Entry } from "./journal.ts";
import { canonical, digest } from "./json.ts";
import type { DrawOptions, Step } from "./method.ts";
import type { Model, ModelRequest, Reply } from "./model.ts";
import type { CallScheduler } from "./scheduler.ts";
import type { DeadEnd, Operation, Thought } from "./thought.ts";

/** One step, applied to its parents. */
export interface Draw<I, O> {
  readonly operation: Operation;
  readonly parents: readonly string[];
  readonly input: I;
  readonly step: Step<I, O>;
  readonly model: Model;
  readonly logprobs?: boolean;
  readonly caller?: object;
  /** Hears of each sample, with the cause where it gave no thought. */
  readonly onOutcome: (cause?: DeadEnd["cause"]) => void;
}

export interface DrawServices {
  readonly root: string;
  readonly scheduler: CallScheduler;
  readonly editor?: Editor;
  /** Each reply's mean log-probability, by the key of its call. */
  readonly logprobs: Map<string, number>;
  readonly emit: (event: EventBody) => void;
}

/** Gives each sample of a step its address, hands it to the scheduler, and parses the replies into thoughts. */
export function draw<I, O>(services: DrawServices, what: Draw<I, O>, options: DrawOptions = {}): Promise<Thought<O>[]> {
  const { operation, parents, step, model, caller } = what;
  const { n = 1, from = 0, key = "", shared, keepBack } = options;
  const prompt = toRequest(step.prompt(what.input));
  const request = what.logprobs ? { ...prompt, logprobs: true } : prompt;
  const requestKey = digest(canonical([model.id, request]));
  const address = JSON.stringify([operation, step.name, shared ? services.root : parents, key, requestKey]);
  const keys: string[] = [];
  for (let i = 0; i < n; i++) keys.push(digest(`${address}${from + i}`));
  services.emit({ type: "request", keys, model: model.name, request });
  const samples = keys.map((key, i) =>
    Promise.resolve(services.scheduler.call({ key, model, request, requestKey, caller, keepBack })).then((entry) =>
      toThoughts(services, what, entry, from + i),
    ),
  );
  return n === 1 && samples[0] ? samples[0] : Promise.all(samples).then((thoughts) => thoughts.flat());
}

function toRequest(prompt: ReturnType<Step<unknown, unknown>["prompt"]>): ModelRequest {
  if (typeof prompt === "string") return { messages: [{ role: "user", content: prompt }] };
  return "messages" in prompt ? prompt : { messages: prompt };
}

type Failure = Pick<DeadEnd, "cause" | "detail">;

async function toThoughts<I, O>(
  services: DrawServices,
  what: Draw<I, O>,
  entry: Entry,
  index: number,
): Promise<Thought<O>[]> {
  const { emit, logprobs, editor } = services;
  const { step, input } = what;
  const reply = entry.stop ? undefined : entry.reply;
  let outcome: readonly O[] | Failure = entry.stop
    ? { cause: "stopped", detail: entry.stop }
    : { cause: "lost", detail: entry.lost };
  if (reply) {
    if (reply.logprob !== undefined) logprobs.set(entry.key, reply.logprob);
    for (const message of reply.notes ?? []) emit({ type: "warning", message });
    const isParsed = reply.finish !== "refusal" && (reply.finish !== "length" || step.partial);
    try {
      const values = isParsed ? await step.parse(reply, input) : [];
      outcome = values.length > 0 ? values : { cause: mistakeIn(reply) };
    } catch (error) {
      outcome = { cause: mistakeIn(reply), detail: messageOf(error) };
    }
  }

  const thoughts: Thought<O>[] = [];
  for (const written of nodesOf(what, entry.key, index, outcome)) {
    const node = editor && reply ? await editor(written, reply.text, readerOf(what)) : written;
    if ("cause" in node) {
      emit({ type: "dead-end", deadEnd: node });
      what.onOutcome(node.cause);
    } else {
      emit({ type: "thought", thought: node });
      thoughts.push(node);
    }
  }
  if (thoughts.length > 0) what.onOutcome();
  return thoughts;
}

function mistakeIn({ finish }: Reply): DeadEnd["cause"] {
  return finish === "refusal" ? "refusal" : finish === "length" ? "truncated" : "unparsable";
}

function nodesOf<I, O>(
  what: Draw<I, O>,
  call: string,
  index: number,
  outcome: readonly O[] | Failure,
): (Thought<O> | DeadEnd)[] {
  const { operation, parents, step } = what;
  // The call's key covers the operation, step, index, request and model. A shared call leaves out the parents.
  const id = (part: number | string): string => digest(`${call} ${parents} ${part}`);
  if ("cause" in outcome) {
    const { cause, detail } = outcome;
    return [{ id: id(cause), operation, step: step.name, parents, index, call, cause, ...(detail && { detail }) }];
  }
  return outcome.map((value, part) => {
    const written = { id: id(part), operation, step: step.name, parents, index, call, value };
    return part > 0 ? { ...written, part } : written;
  });
}

/** Reads a person's text as one value of this step. */
function readerOf<I, O>({ step, input }: Draw<I, O>): Reader<O> {
  return async (text, isNew) => {
    if (isNew) step.checkEdit?.(text);
    if (step.edit) return step.edit(text, input);
    const reply: Reply = { text, finish: "stop", inputTokens: 0, outputTokens: 0 };
    const [value, ...more] = await step.parse(reply, input);
    if (value === undefined) throw new Error(`It does not read as a reply to the step "${step.name}".`);
    if (isNew && more.length > 0)
      throw new Error(`It holds ${more.length + 1} steps, and a thought is one. Write one.`);
    return value;
  };
}
