import type { Door } from "./door.ts";
import type { Editor } from "./edits.ts";
import { messageOf } from "./errors.ts";
import type { EventBody } from "./events.ts";
import type { Entry } from "./journal.ts";
import { canonical, digest } from "./json.ts";
import type { DrawOptions, Step } from "./method.ts";
import type { Model, ModelRequest, Reply } from "./model.ts";
import type { DeadEnd, Operation, Thought } from "./thought.ts";

/** One step, applied to its parents. */
export interface Draw<I, O> {
  readonly operation: Operation;
  readonly parents: readonly string[];
  readonly input: I;
  readonly step: Step<I, O>;
  readonly model: Model;
  readonly logprobs?: boolean;
  readonly onDeadEnd: (cause: DeadEnd["cause"]) => void;
}

export interface Channel {
  readonly root: string;
  readonly door: Door;
  readonly editor?: Editor;
  /** Each reply's mean log-probability, by the key of its call. */
  readonly logprobs: Map<string, number>;
  readonly emit: (event: EventBody) => void;
}

/** Gives each sample of a step its address, takes it through the door, and parses the replies into thoughts. */
export function draw<I, O>(channel: Channel, what: Draw<I, O>, options: DrawOptions = {}): Promise<Thought<O>[]> {
  const { operation, parents, step, model } = what;
  const { n = 1, from = 0, key = "", shared, keepBack } = options;
  const prompt = toRequest(step.prompt(what.input));
  const request = what.logprobs ? { ...prompt, logprobs: true } : prompt;
  const requestKey = digest(canonical([model.id, request]));
  const address = JSON.stringify([operation, step.name, shared ? channel.root : parents, key, requestKey]);
  const keys: string[] = [];
  for (let i = 0; i < n; i++) keys.push(digest(`${address}${from + i}`));
  channel.emit({ type: "request", keys, model: model.name, request });
  const samples = keys.map((key, i) =>
    Promise.resolve(channel.door.call({ key, model, request, requestKey, keepBack })).then((entry) =>
      toThoughts(channel, what, entry, from + i),
    ),
  );
  return n === 1 && samples[0] ? samples[0] : Promise.all(samples).then((thoughts) => thoughts.flat());
}

function toRequest(prompt: ReturnType<Step<unknown, unknown>["prompt"]>): ModelRequest {
  if (typeof prompt === "string") return { messages: [{ role: "user", content: prompt }] };
  return "messages" in prompt ? prompt : { messages: prompt };
}

async function toThoughts<I, O>(
  channel: Channel,
  what: Draw<I, O>,
  entry: Entry,
  index: number,
): Promise<Thought<O>[]> {
  const { emit, logprobs, editor } = channel;
  const { reply, key: call } = entry;
  if (reply && !entry.stop) {
    if (reply.logprob !== undefined) logprobs.set(call, reply.logprob);
    for (const message of reply.notes ?? []) emit({ type: "warning", message });
  }
  const thoughts: Thought<O>[] = [];
  for (const written of await parsed(what, entry, index)) {
    const node = editor && reply && !entry.stop ? await editor(written, reply.text, readerOf(what)) : written;
    if ("cause" in node) {
      emit({ type: "dead-end", deadEnd: node });
      what.onDeadEnd(node.cause);
    } else {
      emit({ type: "thought", thought: node });
      thoughts.push(node);
    }
  }
  return thoughts;
}

async function parsed<I, O>(what: Draw<I, O>, entry: Entry, index: number): Promise<(Thought<O> | DeadEnd)[]> {
  const { operation, parents, step } = what;
  const { reply, key: call } = entry;
  // The call's key covers the operation, step, index, request and model. A shared call leaves out the parents.
  const id = (part: number | string): string => digest(`${call} ${parents} ${part}`);
  const deadEnd = (cause: DeadEnd["cause"], detail?: string): DeadEnd[] => [
    { id: id(cause), operation, step: step.name, parents, index, call, cause, ...(detail && { detail }) },
  ];

  if (entry.stop) return deadEnd("stopped", entry.stop);
  if (!reply) return deadEnd("lost", entry.lost);
  if (reply.finish === "refusal") return deadEnd("refusal");
  if (reply.finish === "length" && !step.partial) return deadEnd("truncated");
  const failure = reply.finish === "length" ? "truncated" : "unparsable";
  let values: readonly O[];
  try {
    values = await step.parse(reply, what.input);
  } catch (error) {
    return deadEnd(failure, messageOf(error));
  }
  if (values.length === 0) return deadEnd(failure);
  return values.map((value, part) => {
    const written = { id: id(part), operation, step: step.name, parents, index, call, value };
    return part > 0 ? { ...written, part } : written;
  });
}

/** Reads a person's text as one value of this step. */
function readerOf<I, O>({ step, input }: Draw<I, O>): (text: string) => Promise<O> {
  return async (text) => {
    if (step.edit) return step.edit(text, input);
    const reply: Reply = { text, finish: "stop", inputTokens: 0, outputTokens: 0 };
    const [value] = await step.parse(reply, input);
    if (value === undefined) throw new Error(`It does not read as a reply to the step "${step.name}".`);
    return value;
  };
}
