import { z } from "zod";
import { isRecord } from "../../core/json.ts";
import type { Message, Part, ToolCall } from "../../core/model.ts";
import { type ClientRequest, replySchema } from "../client-request.ts";
import { badRequest } from "../errors.ts";
import {
  commonFields,
  contentOf,
  functionFields,
  imageOf,
  joined,
  oneOf,
  only,
  partsOf,
  schemaFields,
  toolOf,
  unsupported,
} from "./fields.ts";

const text = z.object({ type: z.enum(["input_text", "output_text"]), text: z.string() });
const refusal = z.object({ type: z.literal("refusal"), refusal: z.string() });
const image = z.object({
  type: z.literal("input_image"),
  image_url: z.string("Expected an https or a data URL, since a request cannot name a stored file"),
  detail: z.string().nullish(),
});

const item = oneOf([
  z.object({
    type: z.literal("message"),
    role: z.enum(["system", "developer", "user", "assistant"]),
    content: partsOf("input_text", oneOf([text, refusal, image])),
  }),
  z.object({ type: z.literal("function_call"), call_id: z.string(), name: z.string(), arguments: z.string() }),
  z.object({
    type: z.literal("function_call_output"),
    call_id: z.string(),
    output: partsOf("input_text", oneOf([text])),
  }),
  // This server's own progress, sent back. The model is not shown it.
  z.object({ type: z.literal("reasoning") }),
  z.object({ type: z.literal("item_reference"), id: z.string() }),
]);

export type Item = z.output<typeof item>;

/** A message and a reference may leave out their type. */
function typed(input: unknown): unknown {
  const items = typeof input === "string" ? [{ role: "user", content: input }] : input;
  if (!Array.isArray(items)) return items;
  return items.map((one) =>
    isRecord(one) && !one.type ? { ...one, type: one.role ? "message" : "item_reference" } : one,
  );
}

export const textOptions = z.object({
  format: oneOf([
    z.object({ type: z.literal("text") }),
    z.object({ type: z.literal("json_object") }),
    z.looseObject({ type: z.literal("json_schema"), ...schemaFields }),
  ]).nullish(),
  verbosity: only("medium"),
});

export const responsesRequest = z.object({
  ...commonFields,
  input: z.preprocess(typed, z.array(item)),
  instructions: z.string().optional(),
  previous_response_id: z.string().optional(),
  max_output_tokens: z.int().min(1).optional(),
  reasoning: z.object({ effort: z.string().nullish() }).optional(),
  text: textOptions.optional(),
  tools: z.array(oneOf([z.looseObject({ type: z.literal("function"), ...functionFields })])).optional(),
  tool_choice: z
    .union(
      [z.enum(["auto", "none", "required"]), z.object({ type: z.literal("function"), name: z.string() })],
      'Expected "auto", "none", "required" or one function',
    )
    .optional(),
  stream_options: z.object({}).optional(),
  // Clients ask for this by default. There is none to give, and nothing later depends on it.
  include: z.array(only("reasoning.encrypted_content")).optional(),
  truncation: only("disabled"),
  background: only(false),
  conversation: unsupported,
  prompt: unsupported,
});

export type ResponsesRequest = z.output<typeof responsesRequest>;

/** `items` is the whole conversation, with its references resolved. */
export function clientRequestOf(request: ResponsesRequest, items: readonly Item[]): ClientRequest {
  const { instructions, tool_choice: choice } = request;
  const format = request.text?.format ?? { type: "text" };
  const given = format.type === "json_schema" ? format : undefined;
  return {
    messages: [...(instructions ? [{ role: "system", content: instructions } as const] : []), ...messagesOf(items)],
    tools: request.tools?.map(toolOf),
    toolChoice: typeof choice === "object" ? { name: choice.name } : choice,
    oneCall: request.parallel_tool_calls === false,
    schema: format.type === "text" ? undefined : replySchema(given?.schema, given?.description),
    sampling: {
      temperature: request.temperature,
      maxTokens: request.max_output_tokens,
      reasoningEffort: request.reasoning?.effort ?? undefined,
      topP: request.top_p,
    },
  };
}

function messagesOf(items: readonly Item[]): Message[] {
  const messages: Message[] = [];
  let toolCalls: ToolCall[] = [];
  for (const one of items) {
    if (one.type === "message") messages.push(messageOf(one));
    if (one.type === "function_call_output") {
      messages.push({ role: "tool", toolCallId: one.call_id, content: joined(one.output) });
    }
    if (one.type !== "function_call") continue;
    // The text and the calls of one turn are separate items.
    const last = messages.at(-1);
    const turn = last?.role === "assistant" ? last : undefined;
    if (turn) messages.pop();
    if (!turn?.toolCalls) toolCalls = [];
    toolCalls.push({ id: one.call_id, name: one.name, arguments: one.arguments });
    messages.push({ role: "assistant", content: turn?.content ?? "", toolCalls });
  }
  return messages;
}

function messageOf({ role, content: given }: Extract<Item, { type: "message" }>): Message {
  const content = contentOf(
    given.map(
      (part): Part =>
        part.type === "input_image" ? imageOf(part.image_url, part.detail) : { type: "text", text: joined([part]) },
    ),
  );
  if (role === "user") return { role, content };
  if (typeof content !== "string")
    throw badRequest("input", `Only a user's message can hold an image. Move it out of the ${role}'s.`);
  return role === "assistant" ? { role, content } : { role: "system", content };
}
