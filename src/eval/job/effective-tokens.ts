import type { RunEvent } from "../../core/events.ts";
import type { Entry } from "../../core/journal.ts";
import { type ModelRequest, textOf } from "../../core/model.ts";
import { estimatePrompt } from "../../core/tokens.ts";

/** What providers bill for a cached token, as a share of the usual price. */
const CACHED_SHARE = 0.1;

/** Prompts that begin with the same lines share a path. */
interface Line {
  next?: Map<string, Line>;
}

/**
 * Counts a run's tokens as a provider with a prefix cache would bill them, whatever the model reported as cached and
 * however its samples were grouped into requests. A cache holds the opening system message, which all rows share, and
 * the lines with which an earlier prompt of the run began.
 */
export function effectiveTokens(entries: ReadonlyMap<string, Entry>) {
  const asked: Extract<RunEvent, { type: "request" }>[] = [];

  function total(): number {
    const root: Line = {};
    const prompts = new Map<Line, { request: ModelRequest; samples: number; tokens: number }>();
    const counted = new Set<string>();
    const characters = { all: 0, fresh: 0 };
    let output = 0;
    for (const { keys, model, request } of asked) {
      const replies = keys.flatMap((key) => (!counted.has(key) && entries.get(key)?.reply) || []);
      for (const key of keys) counted.add(key);
      if (replies.length === 0) continue;
      let at = root;
      for (const { text, isFixed } of linesOf(model, request)) {
        at.next ??= new Map();
        const known = at.next.get(text);
        const line = known ?? {};
        at.next.set(text, line);
        at = line;
        characters.all += text.length * replies.length;
        if (!known && !isFixed) characters.fresh += text.length;
      }
      const prompt = prompts.get(at) ?? { request, samples: 0, tokens: 0 };
      prompts.set(at, prompt);
      for (const { inputTokens, outputTokens } of replies) {
        prompt.samples++;
        // Replies that came in one request report its prompt once.
        prompt.tokens = Math.max(prompt.tokens, inputTokens);
        output += outputTokens;
      }
    }
    let input = 0;
    for (const { request, samples, tokens } of prompts.values()) input += samples * (tokens || estimatePrompt(request));
    const freshShare = characters.fresh / (characters.all || 1);
    return Math.round(output + input * (freshShare + CACHED_SHARE * (1 - freshShare)));
  }

  return {
    total,
    hear(event: RunEvent): void {
      if (event.type === "request") asked.push(event);
    },
  };
}

function* linesOf(model: string, { tools, messages }: ModelRequest) {
  yield { text: `${model} ${JSON.stringify(tools ?? [])}`, isFixed: true };
  for (const [index, message] of messages.entries()) {
    const isFixed = index === 0 && message.role === "system";
    const calls = message.role === "assistant" && message.toolCalls ? JSON.stringify(message.toolCalls) : "";
    for (const text of (textOf(message) + calls).split("\n")) yield { text, isFixed };
  }
}
