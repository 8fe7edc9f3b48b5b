import { boundedMap } from "../answers/memo.ts";
import { hash } from "../core/json.ts";
import type { Message, ToolCall } from "../core/model.ts";
import { questionOf } from "../core/task.ts";
import type { Outcome } from "./answer.ts";

const KEPT_CHARACTERS = 8_000_000;

/** Some providers sign a turn that calls tools, and want the signature back. Clients do not keep it, so it is kept here. */
export function openSignatures() {
  const kept = boundedMap<string>(KEPT_CHARACTERS, (json) => json.length);
  // Some servers number their calls from 0, so an id alone could be another conversation's.
  const keyOf = (messages: readonly Message[], calls: readonly ToolCall[]) =>
    hash([questionOf({ messages }), calls.map(({ id, name }) => [id, name])]);
  return {
    keep(messages: readonly Message[], { toolCalls, opaque }: Outcome["reply"]): void {
      if (toolCalls && opaque !== undefined) kept.set(keyOf(messages, toolCalls), JSON.stringify(opaque));
    },
    restore(messages: readonly Message[]): Message[] {
      let asked: Message[] = [];
      return messages.map((message) => {
        if (message.role === "user") asked = [message];
        if (message.role !== "assistant" || !message.toolCalls) return message;
        const json = kept.get(keyOf(asked, message.toolCalls));
        return json === undefined ? message : { ...message, opaque: JSON.parse(json) };
      });
    },
  };
}
