import type { Message, Part } from "../../core/model.ts";
import { type Fields, fields, list, parseJson } from "../remote/untyped-json.ts";

type Version = "v3" | "v4";

type Marks = ReadonlySet<Message | Part> | undefined;

const markOn = (marks: Marks, piece: Message | Part) =>
  marks?.has(piece) && { providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } } };

/** Messages in the form that AI SDK providers take. */
export function toPrompt(messages: readonly Message[], version: Version, marks?: Marks): Fields[] {
  const prompt: Fields[] = [];
  const toolNames = new Map<string, string>();
  let results: Fields[] | undefined;
  for (const message of messages) {
    if (message.role === "tool") {
      // Gemini wants all the results of one turn in one message.
      if (results === undefined) {
        results = [];
        prompt.push({ role: "tool", content: results });
      }
      const { toolCallId, content: value } = message;
      const toolName = toolNames.get(toolCallId) ?? "tool";
      results.push({
        type: "tool-result",
        toolCallId,
        toolName,
        output: { type: "text", value },
        ...markOn(marks, message),
      });
      continue;
    }
    results = undefined;
    if (message.role === "system") prompt.push({ role: "system", content: message.content, ...markOn(marks, message) });
    else if (message.role === "user")
      prompt.push({ role: "user", content: userParts(message.content, version, marks) });
    else {
      for (const { id, name } of message.toolCalls ?? []) toolNames.set(id, name);
      prompt.push({ role: "assistant", content: assistantParts(message), ...markOn(marks, message) });
    }
  }
  return prompt;
}

function userParts(content: string | readonly Part[], version: Version, marks: Marks): Fields[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return content.map((part) => {
    if (part.type === "text") return { ...part, ...markOn(marks, part) };
    const detail = part.detail && { providerOptions: { openai: { imageDetail: part.detail } } };
    return { ...image(part.url, version), ...detail, ...markOn(marks, part) };
  });
}

function image(url: string, version: Version): Fields {
  const [header, mediaType = "image/*"] = /^data:([^;,]+)(?:;[^,]*)?;base64,/.exec(url) ?? [];
  const data = header === undefined ? new URL(url) : url.slice(header.length);
  if (version === "v3") return { type: "file", mediaType, data };
  return { type: "file", mediaType, data: data instanceof URL ? { type: "url", url: data } : { type: "data", data } };
}

function assistantParts({ content, toolCalls = [], opaque }: Extract<Message, { role: "assistant" }>): unknown[] {
  const kept = fields(fields(opaque).aiSdk);
  const calls = toolCalls.map(({ id, name, arguments: text }) => ({
    type: "tool-call",
    toolCallId: id,
    toolName: name,
    input: parseJson(text) ?? {},
    providerOptions: fields(kept.calls)[id],
  }));
  return [...list(kept.reasoning), ...(content ? [{ type: "text", text: content }] : []), ...calls];
}
