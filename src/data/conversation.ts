import { isRecord, type Json, type JsonObject, parseStrictly } from "../core/json.ts";
import { isSafeAddress, type Message, type Part } from "../core/model.ts";
import { isList } from "../files/json.ts";
import { quote } from "../files/problem.ts";

/** With the names that ShareGPT and Gemini give them. */
const ROLES = new Map<unknown, Message["role"]>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["human", "user"],
  ["assistant", "assistant"],
  ["gpt", "assistant"],
  ["model", "assistant"],
  ["tool", "tool"],
]);

/** The turns of a chat, where that is what a value is. A cell holds them as JSON text. */
export function turnsIn(given: Json | undefined): readonly JsonObject[] | undefined {
  const value = typeof given === "string" && /^\s*\[\s*\{/.test(given) ? (parseStrictly(given) as Json) : given;
  const isTurn = (turn: Json): turn is JsonObject =>
    isRecord(turn) && ("role" in turn ? "content" in turn || "tool_calls" in turn : "from" in turn && "value" in turn);
  return isList(value) && value.length > 0 && value.every(isTurn) ? value : undefined;
}

export function roleOf({ role, from }: JsonObject): string {
  const name = String(role ?? from);
  return ROLES.get(name.toLowerCase()) ?? name;
}

/** What the last turn says, if it is the assistant's. That is a reply to the rest, and so no part of the question. */
export function replyIn(turns: readonly JsonObject[] = []): string | undefined {
  const last = turns.at(-1);
  return last && roleOf(last) === "assistant" ? saidIn(last) : undefined;
}

/** A turn's text, without its pictures. */
export function saidIn({ content, value }: JsonObject): string {
  const texts = [content ?? value ?? []].flat().map((part) => (isRecord(part) ? part.text : part));
  return texts.filter((text) => typeof text === "string").join("\n");
}

/** Takes OpenAI's and Anthropic's forms of a turn, and ShareGPT's. It throws where a part cannot be sent. */
export function messageOf(turn: JsonObject): Message {
  const role = roleOf(turn);
  const parts = [turn.content ?? turn.value ?? []].flat().map(partOf);
  const hasPictures = parts.some(({ type }) => type === "image");
  if (role === "user") return { role, content: hasPictures ? parts : saidIn(turn).trim() };
  if (hasPictures) throw new Error("only the user's turns can hold a picture");
  const content = saidIn(turn);
  if (role === "system") return { role, content };
  if (role === "tool") return { role, content, toolCallId: String(turn.tool_call_id ?? turn.toolCallId ?? "") };
  if (role !== "assistant") throw new Error(`the role ${quote(role)} is not system, user, assistant or tool`);
  const toolCalls = [turn.tool_calls ?? turn.toolCalls ?? []].flat().map((call) => {
    const { name, arguments: given = {} } = Object(Object(call).function ?? call);
    const id = String(Object(call).id ?? "");
    return { id, name: String(name), arguments: typeof given === "string" ? given : JSON.stringify(given) };
  });
  return { role, content, ...(toolCalls.length > 0 && { toolCalls }) };
}

function partOf(given: Json): Part {
  if (typeof given === "string") return { type: "text", text: given };
  const { type, text, image_url: image, source, ...rest } = Object(given);
  if (typeof text === "string") return { type: "text", text };
  const inline = source?.data && `data:${source.media_type};base64,${source.data}`;
  const url = /image/.test(type) && (image?.url ?? image ?? source?.url ?? inline ?? rest.url ?? rest.image);
  if (typeof url !== "string") throw new Error(`a part of the type ${quote(type)} is neither text nor a picture`);
  if (!isSafeAddress(url)) {
    throw new Error(`the picture ${quote(url)} is not an https or a data URL. Name a file with --file-column`);
  }
  const detail = image?.detail ?? rest.detail;
  return { type: "image", url, ...(typeof detail === "string" && detail !== "auto" && { detail }) };
}

/** The messages, with more before and after what the user says in one of them. */
export function withParts(
  messages: readonly Message[],
  at: number,
  before: readonly Part[],
  after: readonly Part[] = [],
) {
  const { content = [] } = messages[at] ?? {};
  const parts = [
    ...before,
    ...(typeof content === "string" ? [{ type: "text", text: content } as const] : content),
    ...after,
  ];
  const texts = parts.flatMap((part) => (part.type === "text" ? part.text : []));
  return messages.with(at, { role: "user", content: texts.length === parts.length ? texts.join("\n\n") : parts });
}
