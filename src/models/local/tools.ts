import { withToolCalls } from "../../answers/tool-calls/written-calls.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { ModelRequest, Reply, SampleOptions, ToolCall } from "../../core/model.ts";
import { JSON_RULES, literal, schemaRules } from "./schema-grammar.ts";

/** Checks a request, and starts one reply for each seed. */
export type Runtime = (request: ModelRequest, options: SampleOptions) => Promise<Promise<Reply>[]>;

/** How a chat template has a model call tools. `tagged` is JSON in `<tool_call>` tags, as in SmolLM3 and Qwen. */
export type ToolFormat = "tagged" | "other" | "none";

const OPEN = "<tool_call>";
const CLOSE = "</tool_call>";
const MOST_CALLS = 8;
/** Any text that does not open a call. */
const PROSE = '([^<] | "<"+ ([^<t] | "t" [^o] | "to" [^o] | "too" [^l] | "tool" [^_]))';

export function toolFormatOf(template: string): ToolFormat {
  if (template.includes(OPEN) && template.includes("<args-json-object>")) return "tagged";
  return /\{%[^%]*\b(?:xml_)?tools\b/.test(template) ? "other" : "none";
}

export function taggedCall({ name, arguments: input }: ToolCall): string {
  return `${OPEN}\n{"name": ${JSON.stringify(name)}, "arguments": ${input || "{}"}}\n${CLOSE}`;
}

/** Holds a reply's calls to the tools' names and schemas, and takes them out of its text. */
export function withTools(runtime: Runtime, format: ToolFormat, name: string): Runtime {
  return async (request, options) => {
    const { tools = [] } = request;
    if (tools.length === 0) return runtime(request, options);
    if (format === "none") {
      throw new CoppiceError(
        "request",
        `The chat template of ${name} has no tools. Describe them in the prompt, or name another model with --model.`,
      );
    }
    function withCalls(reply: Reply): Reply {
      const called = reply.finish === "stop" && reply.text.includes(OPEN) ? withToolCalls(reply, tools) : reply;
      return called.toolCalls ? { ...called, finish: "tool-calls" } : reply;
    }
    // A grammar of the answer alone would forbid every call. Methods read calls of other formats from the text.
    const grammar = format === "tagged" ? callsGrammar(request) : undefined;
    const replies = await runtime({ ...request, grammar, schema: undefined }, options);
    return replies.map((reply) => reply.then(withCalls));
  };
}

/** A reply is calls, which may follow some prose, or else an answer. */
export function callsGrammar({ tools = [], toolChoice, oneCall, schema }: ModelRequest): string {
  const allowed = typeof toolChoice === "object" ? tools.filter(({ name }) => name === toolChoice.name) : tools;
  const rules = allowed.flatMap(({ name, parameters }, i) => [
    String.raw`tool${i} ::= ${literal(name)} ", \"arguments\": " input${i}`,
    schemaRules({ type: "object", ...parameters }, `input${i}`).rules,
  ]);
  const replies = schema ? "calls | answer" : `${PROSE}* calls?`;
  return [
    // A model that must call gets no prose, or it answers there and never calls.
    `root ::= ${toolChoice ? "calls" : replies}`,
    String.raw`calls ::= call ("\n" call){0,${oneCall || typeof toolChoice === "object" ? 0 : MOST_CALLS - 1}}`,
    String.raw`call ::= "${OPEN}\n{\"name\": " (${allowed.map((_, i) => `tool${i}`).join(" | ")}) "}\n${CLOSE}"`,
    ...rules,
    ...(schema ? [schemaRules(schema, "answer").rules] : []),
    JSON_RULES,
  ].join("\n");
}
