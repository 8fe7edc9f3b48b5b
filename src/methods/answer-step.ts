import { type CallingType, readCalls, withCalls, writeCalls } from "../answers/calls.ts";
import { withToolCalls } from "../answers/written-calls.ts";
import type { JsonObject } from "../core/json.ts";
import type { Context, Step } from "../core/method.ts";
import type { Message, ModelRequest, Reply, ToolOffer } from "../core/model.ts";
import type { Solution } from "../core/result.ts";
import { type AnswerType, type Example, type Problem, questionOf, type Reading, type Task } from "../core/task.ts";
import type { Thought } from "../core/thought.ts";
import { conversation, followedBy } from "./prompts.ts";

export interface Asking {
  /** The step's name in the graph. */
  readonly name: string;
  /** Whether the model reasons before it answers. */
  readonly reason: boolean;
  /** How many of the task's worked examples to show. The default is all. */
  readonly examples?: number;
  readonly temperature?: number;
}

/** A typed reply or a tool call that failed validation. It stays in the graph as the parent of its repair. */
interface Invalid {
  readonly invalid: string;
  readonly error: string;
  /** What is wanted is a tool call. */
  readonly calling?: boolean;
}

/** Asks for the answer in one call. A typed answer or a tool call that is invalid is repaired once, from the error. */
export async function askForAnswer(cx: Context, problem: Thought<Problem>, asking: Asking) {
  const type = answerTypeFor(cx, problem.value);
  const request = answerRequest(cx, problem.value, asking);
  const question = questionOf(problem.value);
  const ask: Step<Problem, Solution | Invalid> = {
    name: asking.name,
    prompt: () => request,
    async parse(sent) {
      const reply = withToolCalls(sent, problem.value.tools);
      const reading = await readReply(type, reply, question);
      if ("answer" in reading) return [solutionOf(reading.answer, reply)];
      const { tools, toolChoice } = problem.value;
      const calling = reply.toolCalls?.length ? tools?.length : toolChoice;
      const invalid = shown(reply);
      if (invalid && (calling || isTyped(type)))
        return [{ invalid, error: reading.error, ...(calling && { calling: true }) }];
      throw new Error(reading.error);
    },
  };
  const [first] = await cx.generate(problem, ask);
  if (!first || "answer" in first.value) return first as Thought<Solution> | undefined;

  const { invalid, error, calling } = first.value;
  const remedy = calling
    ? "Make the tool call now, corrected."
    : "Send the whole JSON again, corrected, and nothing else.";
  const complaint = `That reply cannot be used. ${error}\n${remedy}`;
  const [repaired] = await cx.refine(first, {
    name: "repair",
    prompt: () => ({
      ...request,
      messages: [...request.messages, { role: "assistant", content: invalid }, { role: "user", content: complaint }],
    }),
    parse: solutionParser(cx.task, problem.value),
  });
  return repaired;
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
    return [solutionOf(reading.answer, reply)];
  };
}

/** The request for a whole answer. `lead` stands between the problem and the request for the answer's form. */
export function answerRequest(
  cx: Pick<Context, "task">,
  problem: Problem,
  asking: Asking,
  lead?: string,
): ModelRequest {
  const { task } = cx;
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
  // With examples the instruction is said once, ahead of them, where it is part of a prefix that can be cached.
  const [opening, ending] = examples.length > 0 ? [instruction, lead && instruction] : [undefined, instruction];
  const messages = conversation({ ...task, instructions: paragraphs(task.instructions, opening) }, problem, examples);
  const closing = paragraphs(lead, ending);
  // Told not to reason, small models reason all the same.
  const oneLine = !asking.reason && ["number", "math", "choice"].includes(type.kind);
  return {
    messages: closing ? followedBy(messages, closing) : messages,
    temperature: asking.temperature,
    schema,
    grammar: oneLine ? 'root ::= "Answer: " [^\\n]{1,120}' : undefined,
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

function solutionOf(answer: unknown, reply: Reply): Solution {
  const { reasoning, toolCalls, outputTokens } = reply;
  const text = shown(reply);
  return { answer, reply: { text, ...(reasoning && { reasoning }), ...(toolCalls && { toolCalls }), outputTokens } };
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
  return toolCalls.length > 0 || offer.toolChoice ? readCalls(toolCalls, offer) : readAnswer(type, text, question);
}

/** A model that is not held to the schema may send the answer bare, or its wrapper in a code fence. */
async function readAnswer(type: AnswerType, text: string, question: string): Promise<Reading<unknown>> {
  const inner = type.schema && unwrap(text);
  if (inner === undefined) return type.read(text, question);
  const reading = await type.read(inner, question);
  if ("answer" in reading) return reading;
  const bare = await type.read(text, question);
  return "answer" in bare ? bare : reading;
}

function unwrap(text: string): string | undefined {
  const object = text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1);
  try {
    // Models break lines inside their reasoning, which JSON forbids. A string left open is taken too, and so read once.
    const escaped = object.replaceAll(/"(?:[^"\\]|\\.)*"?/gs, (quoted) => quoted.replaceAll("\n", "\\n"));
    const wrapper = JSON.parse(escaped);
    return "reasoning" in wrapper ? JSON.stringify(wrapper.answer) : undefined;
  } catch {
    return undefined;
  }
}
