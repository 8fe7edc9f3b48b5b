import { Template } from "@huggingface/jinja";
import type { LlamaModel, Token } from "node-llama-cpp";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import { type Message, textOf } from "../../core/model.ts";

export interface Prompt {
  readonly text: string;
  readonly tokens: readonly Token[];
}

interface Turn {
  readonly role: string;
  readonly content: string;
}

/** A noncharacter. It breaks up a control token's spelling in a message, and is taken out before tokenising. */
const BREAK = "\uFDD0";
/** SmolLM3's template obeys these, and deletes them, wherever they stand in the system text. */
const CONTROL_WORD_START = /\/(?=think|no_think|system_override)/g;

/** Renders conversations with the model's own chat template. Only the template can write control tokens. */
export function createPrompter(model: LlamaModel, name: string) {
  const template = templateOf(model, name);
  const controls = new Map<string, Token>();
  for (const token of model.iterateAllTokens()) {
    const { control, unknown } = model.getTokenAttributes(token);
    const spelling = (control || unknown) && model.detokenize([token], true);
    if (spelling && spelling.length > 1) controls.set(spelling, token);
  }
  const longestFirst = [...controls.keys()].sort((a, b) => b.length - a.length);
  const anyControl = longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|") || "(?!)";
  const controlStart = new RegExp(`(?=${anyControl}).`, "gsu");
  const aroundControl = new RegExp(`(${anyControl})`, "u");

  function render(turns: readonly Turn[], variables: Record<string, unknown>): string {
    const messages = turns.map(({ role, content }) => ({
      role,
      content: content.replace(controlStart, `$&${BREAK}`).replace(CONTROL_WORD_START, `$&${BREAK}`),
    }));
    const { bosString, eosString } = model.tokens;
    return template.render({
      enable_thinking: Boolean(variables.reasoning_effort),
      ...variables,
      unknown_date: () => "unknown",
      messages,
      add_generation_prompt: true,
      bos_token: bosString ?? "",
      eos_token: eosString ?? "",
    });
  }

  function tokenise(text: string): Token[] {
    if (!text.includes(BREAK)) return model.tokenize(text, true);
    return text
      .split(aroundControl)
      .flatMap((piece) => controls.get(piece) ?? model.tokenize(piece.replaceAll(BREAK, "")));
  }

  return (messages: readonly Message[], variables: Record<string, unknown>): Prompt => {
    const turns = mergeNeighbours(messages.map(asTurn));
    let text: string;
    try {
      text = render(turns, variables);
    } catch {
      try {
        // Some templates have no system role.
        text = render(
          mergeNeighbours(turns.map((turn) => (turn.role === "system" ? { ...turn, role: "user" } : turn))),
          variables,
        );
      } catch (error) {
        throw new CoppiceError("request", `The chat template of ${name} refused the conversation: ${messageOf(error)}`);
      }
    }
    const tokens = tokenise(text);
    const { bos, shouldPrependBosToken } = model.tokens;
    return { text, tokens: shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens };
  };
}

function templateOf(model: LlamaModel, name: string): Template {
  const source = model.fileInfo.metadata.tokenizer.chat_template;
  if (!source) throw new CoppiceError("model", `${name} has no chat template. Use an instruction-tuned model.`);
  try {
    // The clock would change replies and break cached prefixes each day, and a fixed date would mislead the model.
    return new Template(source.replaceAll("strftime_now", "unknown_date"));
  } catch (error) {
    throw new CoppiceError(
      "model",
      `The chat template of ${name} cannot be read: ${messageOf(error)}. Serve the model with llama-server, and pass --base-url.`,
    );
  }
}

/** Tool turns become plain text, which every template can hold. */
function asTurn(message: Message): Turn {
  if (message.role === "tool")
    return { role: "user", content: `Result of tool call ${message.toolCallId}:\n${message.content}` };
  const calls = message.role === "assistant" ? (message.toolCalls ?? []) : [];
  const lines = [textOf(message), ...calls.map((call) => `Tool call ${call.id}: ${call.name}(${call.arguments})`)];
  return { role: message.role, content: lines.filter(Boolean).join("\n") };
}

/** Many templates insist that roles alternate. */
function mergeNeighbours(turns: readonly Turn[]): Turn[] {
  const merged: Turn[] = [];
  for (const turn of turns) {
    const previous = merged.at(-1)?.role === turn.role ? merged.pop() : undefined;
    merged.push(previous ? { role: turn.role, content: `${previous.content}\n\n${turn.content}` } : turn);
  }
  return merged;
}
