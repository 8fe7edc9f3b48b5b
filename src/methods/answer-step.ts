import { type CallingType, readCalls, withCalls, writeCalls } from "../answers/tool-calls/calls.ts";
import { withToolCalls } from "../answers/tool-calls/written-calls.ts";
import { statedOf } from "../answers/voting/vote.ts";
import type { JsonObject } from "../core/json.ts";
import type { Context, Step } from "../core/method.ts";
import { type Message, type ModelRequest, type Reply, type ToolOffer, textOf } from "../core/model.ts";
import type { Solution } from "../core/result.ts";
import { type AnswerType, type Example, type Problem, questionOf, type Stated, type Task } from "../core/task.ts";
import type { Thought } from "../core/thought.ts";
import { conversation, followedBy, ONE_LINE, reminderOf } from "./prompts.ts";
import { restatement } from "./restate.ts";

export interface Asking {
  /** The step's name in the graph. */
  readonly name: string;
  /** Whether the model reasons before it answers. */
  readonly reason: boolean;
  /** How many of the task's worked examples to show. The default is all. */
  readonly examples?: number;
  readonly temperature?: number;
  /** Replies that are no attempt at an answer, and so are not worth restating. */
  readonly isBesideThePoint?: (text: string) => boolean;
}

/** A reply that code cannot use as it is. It stays in the graph as the parent of its follow-up. */
interface Unread {
  readonly invalid: string;
  readonly error: string;
  /** What is wanted is a tool call. */
  readonly calling?: boolean;
  /** Set when the reply is sound, and only its answer is in no form that code reads. */
  readonly reply?: Solution["reply"];
}

const LONG_QUESTION = 4_000;

/** Asks for the answer in one call. A reply that code cannot use gets one follow-up, to repair it or to restate it. */
export async function askForAnswer(cx: Context, problem: Thought<Problem>, asking: Asking) {
  const type = answerTypeFor(cx, problem.value);
  const request = answerRequest(cx, problem.value, asking);
  const question = questionOf(problem.value);
  async function parse(sent: Reply): Promise<[Solution | Unread]> {
    const reply = withToolCalls(sent, problem.value.tools);
    const reading = await readReply(type, reply, question);
    if ("answer" in reading) return [solutionOf(reading, reply)];
    const { tools, toolChoice } = problem.value;
    const calling = reply.toolCalls?.length ? tools?.length : toolChoice;
    const { error } = reading;
    const invalid = shown(reply);
    if (invalid && (calling || isTyped(type))) return [{ invalid, error, ...(calling && { calling: true }) }];
    if (!invalid || reading.final || reply.toolCalls?.length || asking.isBesideThePoint?.(invalid))
      throw new Error(error);
    return [{ invalid, error, reply: solutionOf({ answer: null }, reply).reply }];
  }
  const [first] = await cx.generate<Problem, Solution | Unread>(problem, {
    name: asking.name,
    prompt: () => request,
    parse,
    async edit(text) {
      const [value] = await parse({ text, finish: "stop", inputTokens: 0, outputTokens: 0 });
      // A person can say it again themselves.
      if ("error" in value && value.reply) throw new Error(value.error);
      return value;
    },
  });
  if (!first || "answer" in first.value) return first as Thought<Solution> | undefined;
  const unread = first.value;
  const followUp = unread.reply
    ? restatement(cx, problem.value, unread.reply, unread.error)
    : repair(cx, problem.value, unread, request);
  return (await cx.refine(first, followUp))[0];
}

function repair(cx: Context, problem: Problem, unread: Unread, request: ModelRequest): Step<unknown, Solution> {
  const remedy = unread.calling
    ? "Make the tool call now, corrected."
    : "Send the whole JSON again, corrected, and nothing else.";
  const turns: Message[] = [
    { role: "assistant", content: unread.invalid },
    { role: "user", content: `That reply cannot be used. ${unread.error}\n${remedy}` },
  ];
  return {
    name: "repair",
    prompt: () => ({ ...request, messages: [...request.messages, ...turns] }),
    parse: solutionParser(cx.task, problem),
  };
}

/** The task's kind of answer, with which a call of the caller's tools competes. */
export function answerTypeFor({ task }: Pick<Context, "task">, problem: Problem): AnswerType {
  return problem.tools?.length ? withCalls(task.answer, problem) : task.answer;
}

/** A step's parser for a reply that ends in the task's answer, or that calls the caller's tools. */
export function solutionParser(task: Task, problem: Problem): (reply: Reply) => Promise<Solution[]> {
  const type = answerTypeFor({ task }, problem);
  return async (sent) => {
    const reply = withToolCalls(sent, problem.tools);
    const reading = await readReply(type, reply, questionOf(problem));
    if ("error" in reading) throw new Error(reading.error);
    return [solutionOf(reading, reply)];
  };
}

/** The messages of a request for an answer, up to the end of the problem. */
function opening(task: Task, problem: Problem, asking: Asking) {
  const type = task.answer;
  const schema = type.schema && (asking.reason ? withReasoning(type.schema) : type.schema);
  const form =
    schema && asking.reason
      ? `Reply with one JSON object. Think step by step in its "reasoning" field, then put the result in its "answer" field. It must match this JSON Schema:\n${JSON.stringify(schema)}`
      : `${asking.reason ? "Think step by step." : "Answer at once, with no working or explanation."} ${type.format}`;
  const instruction = problem.tools?.length ? withTools(form, problem, asking) : form;
  const examples = (task.examples ?? []).slice(0, asking.examples).flatMap((example): Message[] => [
    { role: "user", content: example.question },
    { role: "assistant", content: workedReply(type, example, asking.reason) },
  ]);
  const messages = conversation(
    { ...task, instructions: paragraphs(task.instructions, instruction) },
    problem,
    examples,
  );
  return { messages, instruction, schema };
}

/** The problem as a judge is shown it. A long one opens as a chain's prompt does, so that a cache holds it already. */
export function judgedProblem(task: Task, problem: Problem): Message[] {
  // A schema or a tool stands ahead of the messages in what is cached, and a judge has neither.
  const isShared = !task.answer.schema && !problem.tools?.length && questionOf(problem).length > LONG_QUESTION;
  return isShared ? opening(task, problem, { name: "", reason: true }).messages : conversation(task, problem);
}

/** The request for a whole answer. `lead` follows the problem. */
export function answerRequest(
  { task }: Pick<Context, "task">,
  problem: Problem,
  asking: Asking,
  lead?: string,
): ModelRequest {
  const type = task.answer;
  const { messages, instruction, schema } = opening(task, problem, asking);
  // The instruction comes first, where it can be cached. A model needs reminding of it only after much other text.
  const [asked, ...more] = problem.messages.filter(({ role }) => role !== "system");
  const isFar = lead || more.length > 0 || (asked && textOf(asked).length > LONG_QUESTION);
  const closing = isFar && paragraphs(lead, reminderOf(instruction));
  // Told not to reason, small models reason all the same.
  const oneLine = !asking.reason && ["number", "math", "choice"].includes(type.kind);
  const names = asking.reason || problem.tools?.length ? undefined : type.labels?.(questionOf(problem));
  return {
    messages: closing ? followedBy(messages, closing) : messages,
    temperature: asking.temperature,
    schema,
    grammar: oneLine ? ONE_LINE : undefined,
    labels: names?.length ? { lead: "Answer: ", names } : undefined,
    tools: problem.tools,
    toolChoice: problem.toolChoice,
    oneCall: problem.oneCall,
  };
}

/** A model that is told only how to answer will answer, where it should have called a tool. */
function withTools(form: string, { toolChoice }: ToolOffer, { reason }: Asking): string {
  if (!toolChoice) return `If you need one of the tools, call it and give no answer yet. If not:\n${form}`;
  const tool = toolChoice === "required" ? "the tool that fits" : toolChoice.name;
  return reason ? `Work out the right arguments, then call ${tool}.` : `Call ${tool}.`;
}

function paragraphs(...texts: readonly (string | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}

/** Judges and repairs read only a reply's text, so its calls are spelled out there. */
function shown({ text, toolCalls = [] }: Reply): string {
  return paragraphs(text, writeCalls(toolCalls));
}

function solutionOf(stated: Stated, reply: Reply): Solution {
  const { reasoning, toolCalls, probabilities, outputTokens } = reply;
  const text = shown(reply);
  return {
    ...statedOf(stated),
    reply: {
      text,
      ...(reasoning && { reasoning }),
      ...(toolCalls && { toolCalls }),
      ...(probabilities && { probabilities }),
      outputTokens,
    },
  };
}

function isTyped(type: AnswerType): boolean {
  return type.kind === "json" || type.schema !== undefined;
}

function workedReply(type: AnswerType, { reasoning, answer }: Example, reason: boolean): string {
  if (reason && type.schema) return JSON.stringify({ reasoning: reasoning ?? "", answer });
  return reason && reasoning ? `${reasoning}\n${type.write(answer)}` : type.write(answer);
}

/** Structured output leaves no room for prose, so the reasoning gets a field ahead of the answer. */
function withReasoning(schema: JsonObject): JsonObject {
  const rebased = JSON.stringify(schema).replaceAll(
    /"\$ref":"#(?!\/\$defs|\/definitions)/g,
    '"$ref":"#/properties/answer',
  );
  const { $schema: _dialect, $defs, definitions, ...answer }: JsonObject = JSON.parse(rebased);
  return {
    type: "object",
    properties: { reasoning: { type: "string" }, answer },
    required: ["reasoning", "answer"],
    additionalProperties: false,
    $defs,
    definitions,
  };
}

async function readReply(type: CallingType, { text, toolCalls = [] }: Reply, question: string) {
  const { offer = {} } = type;
  return toolCalls.length > 0 || offer.toolChoice ? readCalls(toolCalls, offer) : type.read(text, question);
}
