import { boundedMap } from "../answers/memo.ts";
import { digest, hash } from "../core/json.ts";
import type { Message, ToolCall } from "../core/model.ts";
import { questionOf } from "../core/task.ts";
import type { Outcome } from "./answer.ts";

const KEPT_CHARACTERS = 8_000_000;

/** Some providers sign a turn that calls tools, and want the signature back. Clients do not keep it, so it is kept here. */
export function openSignatures() {
  const kept = boundedMap<string>(KEPT_CHARACTERS, (json) => json.length);
  // Some servers number their calls from 0, so an id alone could be another conversation's.
  const keyOf = (question: string, calls: readonly ToolCall[]) =>
    hash([question, calls.map(({ id, name }) => [id, name])]);
  const digestOf = (messages: readonly Message[]) => digest(questionOf({ messages }));
  return {
    keep(messages: readonly Message[], { toolCalls, opaque }: Outcome["reply"]): void {
      if (toolCalls && opaque !== undefined) kept.set(keyOf(digestOf(messages), toolCalls), JSON.stringify(opaque));
    },
    restore(messages: readonly Message[]): readonly Message[] {
      let question = "";
      return messages.map((message) => {
        if (message.role === "user") question = digestOf([message]);
        if (message.role !== "assistant" || !message.toolCalls) return message;
        const json = kept.get(keyOf(question, message.toolCalls));
        return json === undefined ? message : { ...message, opaque: JSON.parse(json) };
      });
    },
  };
}
