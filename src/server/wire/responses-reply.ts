import { coppiceField, type Outcome } from "../answer.ts";
import type { EventStream } from "./event-stream.ts";
import type { Replying, StreamWriter } from "./protocol.ts";
import type { ResponsesRequest } from "./responses-request.ts";

const INCOMPLETE: Readonly<Record<string, string>> = { length: "max_output_tokens", refusal: "content_filter" };

type ReplyItem = ReturnType<typeof outputItems>[number];
export type OutputItem = ReplyItem | ReturnType<typeof reasoningItem>;

/** `token` makes this response's ids. `keep` is given its output. */
export function replyingTo(
  request: ResponsesRequest,
  token: string,
  keep: (output: readonly OutputItem[]) => void,
): Replying {
  const begun = {
    id: `resp_${token}`,
    object: "response",
    created_at: Math.floor(Date.now() / 1000),
    model: request.model,
    status: "in_progress",
    error: null,
    incomplete_details: null,
    instructions: request.instructions ?? null,
    metadata: request.metadata ?? {},
    parallel_tool_calls: request.parallel_tool_calls ?? true,
    temperature: request.temperature ?? null,
    top_p: request.top_p ?? null,
    tool_choice: request.tool_choice ?? "auto",
    tools: request.tools ?? [],
    output: [],
  };

  function ended({ reply, summary, tokens }: Outcome, thinking: string | undefined) {
    const output = [...(thinking ? [reasoningItem(token, thinking)] : []), ...outputItems(token, reply)];
    const reason = INCOMPLETE[reply.finish];
    keep(output);
    const ending = reason ? { status: "incomplete", incomplete_details: { reason } } : { status: "completed" };
    return { ...begun, ...ending, output, usage: usageOf(summary, tokens), coppice: coppiceField(summary) };
  }

  function stream(events: EventStream): StreamWriter {
    let sequence = 0;
    let thinking = "";
    const send = (type: string, fields: object) =>
      events.send(JSON.stringify({ type, sequence_number: sequence++, ...fields }), type);
    const summary = { item_id: reasoningItem(token, "").id, output_index: 0, summary_index: 0 };
    send("response.created", { response: begun });
    send("response.in_progress", { response: begun });
    return {
      think(delta) {
        if (thinking === "") {
          send("response.output_item.added", { output_index: 0, item: { ...reasoningItem(token, ""), summary: [] } });
          send("response.reasoning_summary_part.added", { ...summary, part: { type: "summary_text", text: "" } });
        }
        thinking += delta;
        send("response.reasoning_summary_text.delta", { ...summary, delta });
      },
      finish(outcome) {
        const response = ended(outcome, thinking);
        for (const [index, item] of response.output.entries()) {
          if (item.type === "reasoning") {
            send("response.reasoning_summary_text.done", { ...summary, text: thinking });
            send("response.reasoning_summary_part.done", { ...summary, part: item.summary[0] });
          } else streamItem(item, index, send);
          send("response.output_item.done", { output_index: index, item });
        }
        send(`response.${response.status}`, { response });
      },
      fail({ code, message, param }) {
        // The reference has these fields at the top, and the clients look for them under `error`.
        send("error", { code, message, param, error: { type: "server_error", code, message, param } });
        send("response.failed", { response: { ...begun, status: "failed", error: { code, message } } });
      },
    };
  }

  return { whole: (outcome) => ended(outcome, outcome.reply.reasoning), stream };
}

/** The events that build an item up from nothing. */
function streamItem(item: ReplyItem, index: number, send: (type: string, fields: object) => void): void {
  const at = { item_id: item.id, output_index: index };
  const empty = item.type === "message" ? { content: [] } : { arguments: "" };
  send("response.output_item.added", { output_index: index, item: { ...item, ...empty, status: "in_progress" } });
  if (item.type === "function_call") {
    send("response.function_call_arguments.delta", { ...at, delta: item.arguments });
    send("response.function_call_arguments.done", { ...at, name: item.name, arguments: item.arguments });
    return;
  }
  const [part] = item.content;
  const inPart = { ...at, content_index: 0 };
  send("response.content_part.added", { ...inPart, part: { ...part, text: "" } });
  send("response.output_text.delta", { ...inPart, delta: part.text, logprobs: [] });
  send("response.output_text.done", { ...inPart, text: part.text, logprobs: [] });
  send("response.content_part.done", { ...inPart, part });
}

function reasoningItem(token: string, text: string) {
  return { type: "reasoning", id: `rs_${token}`, summary: [{ type: "summary_text", text }] } as const;
}

function outputItems(token: string, { text, toolCalls = [], finish }: Outcome["reply"]) {
  const status = finish in INCOMPLETE ? "incomplete" : "completed";
  const content = [{ type: "output_text", text, annotations: [] }] as const;
  const message = { type: "message", id: `msg_${token}`, role: "assistant", status, content } as const;
  const calls = toolCalls.map(
    ({ id, name, arguments: input }, index) =>
      ({ type: "function_call", id: `fc_${token}${index}`, call_id: id, name, arguments: input, status }) as const,
  );
  return [...(text || calls.length === 0 ? [message] : []), ...calls];
}

function usageOf({ usage: { inputTokens, outputTokens } }: Outcome["summary"], tokens: Outcome["tokens"]) {
  return {
    input_tokens: inputTokens,
    input_tokens_details: { cached_tokens: tokens.cacheRead, cache_write_tokens: tokens.cacheWrite },
    output_tokens: outputTokens,
    output_tokens_details: { reasoning_tokens: tokens.reasoning },
    total_tokens: inputTokens + outputTokens,
  };
}
