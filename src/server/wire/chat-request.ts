import { z } from "zod";
import type { Message, Part } from "../../core/model.ts";
import { type ClientRequest, replySchema } from "../client-request.ts";
import {
  CANNOT,
  commonFields,
  contentOf,
  functionFields,
  imageOf,
  joined,
  jsonObject,
  oneOf,
  only,
  partsOf,
  schemaFields,
  toolOf,
  unsupported,
} from "./fields.ts";

const text = z.object({ type: z.literal("text"), text: z.string() });
const refusal = z.object({ type: z.literal("refusal"), refusal: z.string() });
const image = z.object({
  type: z.literal("image_url"),
  image_url: z.object({ url: z.string(), detail: z.string().nullish() }),
});
const texts = partsOf("text", oneOf([text]));
const name = z.string().nullish();

/** Clients send back all that a reply held, the progress in `reasoning_content` too. The model is not shown that. */
const message = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "developer"]), name, content: texts }),
  z.object({ role: z.literal("user"), name, content: partsOf("text", oneOf([text, image])) }),
  z.object({
    role: z.literal("assistant"),
    name,
    content: partsOf("text", oneOf([text, refusal])).nullish(),
    refusal: z.string().nullish(),
    tool_calls: z
      .array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }))
      .nullish(),
    function_call: unsupported,
    audio: unsupported,
  }),
  z.object({ role: z.literal("tool"), tool_call_id: z.string(), content: texts }),
]);

const penalty = z.number().min(-2).max(2).optional();

export const chatRequest = z.object({
  ...commonFields,
  messages: z.array(message).min(1),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).optional(),
  max_tokens: z.int().min(1).optional(),
  max_completion_tokens: z.int().min(1).optional(),
  presence_penalty: penalty,
  frequency_penalty: penalty,
  reasoning_effort: z.string().optional(),
  stop: z.union([z.string(), z.array(z.string())], "Expected a string, or a list of them").optional(),
  seed: z.int().optional(),
  response_format: oneOf([
    z.object({ type: z.literal("text") }),
    z.object({ type: z.literal("json_object") }),
    z.object({ type: z.literal("json_schema"), json_schema: z.object(schemaFields) }),
  ]).optional(),
  tools: z.array(oneOf([z.object({ type: z.literal("function"), function: z.object(functionFields) })])).optional(),
  tool_choice: z
    .union(
      [z.enum(["auto", "none", "required"]), z.object({ function: z.object({ name: z.string() }) })],
      'Expected "auto", "none", "required" or one function',
    )
    .optional(),
  n: only(1),
  logprobs: only(false),
  logit_bias: jsonObject.refine((biases) => Object.keys(biases).length === 0, CANNOT).optional(),
  modalities: z.array(only("text")).optional(),
  verbosity: only("medium"),
  audio: unsupported,
  functions: unsupported,
  function_call: unsupported,
  web_search_options: unsupported,
});

export function clientRequestOf(request: z.output<typeof chatRequest>): ClientRequest {
  const { response_format: format = { type: "text" }, tool_choice: choice } = request;
  const given = format.type === "json_schema" ? format.json_schema : undefined;
  return {
    messages: request.messages.map(messageOf),
    tools: request.tools?.map((tool) => toolOf(tool.function)),
    toolChoice: typeof choice === "object" ? choice.function : choice,
    oneCall: request.parallel_tool_calls === false,
    schema: format.type === "text" ? undefined : replySchema(given?.schema, given?.description),
    stop: [request.stop ?? []].flat(),
    seed: request.seed,
    sampling: {
      temperature: request.temperature,
      maxTokens: request.max_completion_tokens ?? request.max_tokens,
      reasoningEffort: request.reasoning_effort,
      topP: request.top_p,
      presencePenalty: request.presence_penalty,
      frequencyPenalty: request.frequency_penalty,
    },
  };
}

function messageOf(given: z.output<typeof message>): Message {
  if (given.role === "tool") return { role: "tool", toolCallId: given.tool_call_id, content: joined(given.content) };
  // Few models have a field for who is speaking, so it goes ahead of what was said.
  const speaker = given.name && given.content?.length ? [{ type: "text", text: `${given.name}:` } as const] : [];
  if (given.role === "user") {
    const parts = given.content.map(
      (part): Part => (part.type === "text" ? part : imageOf(part.image_url.url, part.image_url.detail)),
    );
    return { role: "user", content: contentOf([...speaker, ...parts]) };
  }
  const content = joined([...speaker, ...(given.content ?? [])]);
  if (given.role !== "assistant") return { role: "system", content };
  const toolCalls = given.tool_calls?.map(({ id, function: called }) => ({ id, ...called }));
  return { role: "assistant", content: content || (given.refusal ?? ""), ...(toolCalls?.length && { toolCalls }) };
}
