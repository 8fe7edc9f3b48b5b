import { type Message, type ModelRequest, textOf } from "../../core/model.ts";
import { money, quantity } from "../../eval/format.ts";
import type { StoredCall } from "../../store/types.ts";
import { timeText, Verbatim } from "./parts.tsx";

export function CallFacts({ call: { model, entry, cached } }: { call: StoredCall }) {
  if (!entry?.reply) return null;
  const { reply, costUsd = null, seconds } = entry;
  const about = reply.estimated ? "about " : "";
  const facts = {
    Model: model ?? "unknown",
    Tokens: `${about}${quantity(reply.inputTokens)} in, ${quantity(reply.outputTokens)} out`,
    Cost: `${money(costUsd)}${cached ? ", from the store" : ""}`,
    Time: seconds === undefined ? undefined : timeText(seconds),
  };
  return (
    <dl className="call-facts">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** The request as the method made it: its messages, and then all else that it set. */
export function Prompt({ request: { messages, ...settings } }: { request: ModelRequest }) {
  return (
    <>
      {messages.map((message, i) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a request never changes.
        <div key={i}>
          <h3>{message.role}</h3>
          <Verbatim text={[textOf(message), ...extrasOf(message)].filter(Boolean).join("\n")} mono />
        </div>
      ))}
      {Object.keys(settings).length > 0 && (
        <div>
          <h3>settings</h3>
          <Verbatim text={JSON.stringify(settings, null, 2)} mono />
        </div>
      )}
    </>
  );
}

/** An image is named and never loaded, since that could be a request to anywhere. */
function extrasOf(message: Message): string[] {
  if (message.role === "assistant") return message.toolCalls?.map((call) => JSON.stringify(call)) ?? [];
  if (typeof message.content === "string") return [];
  return message.content.flatMap((part) => (part.type === "image" ? [`[image: ${part.url.slice(0, 200)}]`] : []));
}
