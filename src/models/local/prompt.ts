import { Template } from "@huggingface/jinja";
import type { LlamaModel, Token } from "node-llama-cpp";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import { type Message, type ToolDefinition, textOf } from "../../core/model.ts";
import { type ToolFormat, taggedCall, toolFormatOf } from "./tools.ts";

export interface Prompt {
  readonly text: string;
  readonly tokens: readonly Token[];
}

interface Turn {
  readonly role: string;
  readonly content: string;
}

type Variables = Record<string, unknown> & { readonly tools?: readonly ToolDefinition[] };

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

  const defused = (text: string) => text.replace(controlStart, `$&${BREAK}`).replace(CONTROL_WORD_START, `$&${BREAK}`);
  const toolFormat = toolFormatOf(model.fileInfo.metadata.tokenizer.chat_template ?? "");

  function render(turns: readonly Turn[], { tools: offered, ...variables }: Variables): string {
    const messages = turns.map(({ role, content }) => ({ role, content: defused(content) }));
    const functions = offered?.map((tool) => ({
      type: "function",
      function: JSON.parse(defused(JSON.stringify(tool))),
    }));
    const tools = functions?.length ? { tools: functions, xml_tools: functions } : {};
    const { bosString, eosString } = model.tokens;
    return template.render({
      enable_thinking: Boolean(variables.reasoning_effort),
      ...variables,
      ...tools,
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

  function promptFor(messages: readonly Message[], variables: Variables): Prompt {
    const opening = messages.findIndex(({ role }) => role !== "system");
    const turns = mergeNeighbours(
      messages.map((message, i) =>
        // Some templates silently drop a system message that does not open the conversation.
        message.role === "system" && i > opening && opening >= 0
          ? { ...message, role: "user" }
          : asTurn(message, toolFormat),
      ),
    );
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
  }

  return Object.assign(promptFor, { toolFormat });
}

function templateOf(model: LlamaModel, name: string): Template {
  const source = model.fileInfo.metadata.tokenizer.chat_template;
  if (!source) throw new CoppiceError("model", `${name} has no chat template. Use an instruction-tuned model.`);
  try {
    // The clock would change replies and break cached prefixes each day, and a fixed date would mislead the model.
    const timeless = source.replaceAll("strftime_now", "unknown_date");
    // The library cannot apply `string` to an object.
    return new Template(timeless.replaceAll("(tool | string)", "(tool | tojson)"));
  } catch (error) {
    throw new CoppiceError(
      "model",
      `The chat template of ${name} cannot be read: ${messageOf(error)}. Serve the model with llama-server, and pass --base-url.`,
    );
  }
}

/** Tool turns become plain text, which every template can hold. */
function asTurn(message: Message, format: ToolFormat): Turn {
  const isTagged = format === "tagged";
  if (message.role === "tool") {
    const { toolCallId, content } = message;
    return {
      role: "user",
      content: isTagged
        ? `<tool_response>\n${content}\n</tool_response>`
        : `Result of tool call ${toolCallId}:\n${content}`,
    };
  }
  const calls = message.role === "assistant" ? (message.toolCalls ?? []) : [];
  const lines = [
    textOf(message),
    ...calls.map((call) => (isTagged ? taggedCall(call) : `Tool call ${call.id}: ${call.name}(${call.arguments})`)),
  ];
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
