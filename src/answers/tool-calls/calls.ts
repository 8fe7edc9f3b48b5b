import { CoppiceError } from "../../core/errors.ts";
import { canonical, DEEPEST_JSON, isRecord, isTooDeep, parseStrictly } from "../../core/json.ts";
import type { ToolCall, ToolDefinition, ToolOffer } from "../../core/model.ts";
import { unknownName } from "../../core/suggest.ts";
import type { AnswerType, Reading } from "../../core/task.ts";
import { isProse } from "../text.ts";
import { type JsonSchema, jsonSchema } from "../typed/json-schema.ts";

interface Call {
  readonly name: string;
  readonly arguments: unknown;
}

/** The answer of a reply that calls the caller's tools. The calls are sorted, since their order means nothing. */
interface Calls {
  readonly $toolCalls: readonly Call[];
}

export interface CallingType extends AnswerType {
  /** The tools that a reply may call in place of answering. */
  readonly offer?: ToolOffer;
}

const UNCLEAR_CALL =
  'A tool call in its text cannot be run as it is written. If the call is only quoted, begin the reply with "Answer:".';

/** Each is read once for all the samples, so one that runs away costs its time once. */
const schemas = new WeakMap<ToolDefinition, JsonSchema>();

export function isCalls(answer: unknown): answer is Calls {
  return isRecord(answer) && Array.isArray(answer.$toolCalls);
}

/** Lets tool calls compete with answers of this type. */
export function withCalls(type: AnswerType, offer?: ToolOffer): CallingType {
  return {
    ...type,
    ...(offer && { offer }),
    read: (text, question) => type.read(text, question),
    write: (answer) => (isCalls(answer) ? writeCalls(answer.$toolCalls) : type.write(answer)),
    isOpen: (answer) => (isCalls(answer) ? hasProse(answer) : (type.isOpen?.(answer) ?? false)),
  };
}

function hasProse(value: unknown): boolean {
  return typeof value === "string" ? isProse(value) : Object.values(value ?? {}).some(hasProse);
}

export function writeCalls(calls: readonly Call[]): string {
  const textOf = (input: unknown) => (typeof input === "string" ? input : JSON.stringify(input));
  return calls.map(({ name, arguments: input }) => (name ? `Tool call: ${name}(${textOf(input)})` : input)).join("\n");
}

/** Throws when no reply could meet the offer. */
export function checkOffer({ tools = [], toolChoice }: ToolOffer): void {
  const names = new Set<string>();
  for (const tool of tools) {
    if (names.has(tool.name)) throw new CoppiceError("input", `Two tools are named "${tool.name}". Rename one.`);
    names.add(tool.name);
    schemaOf(tool);
  }
  if (toolChoice && names.size === 0) {
    throw new CoppiceError("input", "A tool call is required, but there are no tools. Give some.");
  }
  if (typeof toolChoice === "object" && !names.has(toolChoice.name))
    throw unknownName("tool", toolChoice.name, [...names]);
}

export function readCalls(made: readonly ToolCall[], { tools = [], toolChoice, oneCall }: ToolOffer): Reading<Calls> {
  const wanted = typeof toolChoice === "object" ? tools.filter(({ name }) => name === toolChoice.name) : tools;
  const choices = wanted.map(({ name }) => name).join(" or ");
  if (made.length === 0) return { error: `The reply calls no tool, and it must call ${choices}.` };
  if (oneCall && made.length > 1) return { error: `The reply makes ${made.length} calls, and only one is allowed.` };
  const calls: Call[] = [];
  for (const { name, arguments: text } of made) {
    if (!name) return { error: UNCLEAR_CALL };
    const tool = wanted.find((one) => one.name === name);
    if (!tool) return { error: `The model called ${name}, but it may call ${choices || "no tool here"}.` };
    const input = parseStrictly(text);
    if (!isRecord(input)) return { error: `The arguments of ${name} are not a JSON object.` };
    if (isTooDeep(input)) return { error: `The arguments of ${name} nest more than ${DEEPEST_JSON} deep.` };
    const [issue] = schemaOf(tool).issuesIn(input);
    if (issue) {
      const where = issue.path?.length ? ` at ${issue.path.join(".")}` : "";
      return { error: `The arguments of ${name} do not fit its schema${where}: ${issue.message}` };
    }
    calls.push({ name, arguments: input });
  }
  return { answer: { $toolCalls: calls.sort((a, b) => (canonical(a) < canonical(b) ? -1 : 1)) } };
}

function schemaOf(tool: ToolDefinition): JsonSchema {
  const schema = schemas.get(tool) ?? jsonSchema(tool.parameters, `The schema of the tool "${tool.name}"`);
  schemas.set(tool, schema);
  return schema;
}
