import type { Context } from "../../../core/method.ts";
import { type Message, textOf } from "../../../core/model.ts";
import type { Problem } from "../../../core/task.ts";
import { followedBy } from "../../prompts.ts";
import { promptRoom, sizeOf, sizeOfPrompt } from "../fit.ts";
import { type QuestionSlot, questionSlot } from "../question-slot.ts";
import { pack, unitsWithin } from "../split.ts";

const REQUEST =
  /[?？¿]|^\W*(?:q|question|task|instructions?|request)\W*:|(?:^\W*|[.:!,]\s+)(?:please|summari[sz]e|list|find|count|extract|explain|describe|tell|give|write|answer|translate|compare|identify|name|read|classify|calculate|add up|what|which|who|how|i need|i want)\b|\bthe (?:following|above)\b/im;
/** An end of the input that does not read as a request is quoted no further than this. */
const GLIMPSE = 120;
const MOVED = "(A long input stood here. It is dealt with at the end of the conversation.)";

/** The text to divide: the longest message, or the whole conversation where the rest of it is long too. */
export function documentOf(cx: Context, problem: Problem): QuestionSlot {
  const { messages } = problem;
  const room = promptRoom(cx);
  const lengths = messages.map((message) => textOf(message).length);
  const longest = questionSlot(problem, lengths.indexOf(lengths.reduce((a, b) => Math.max(a, b))));
  const usual = questionSlot(problem);
  const isSmall = (rest: readonly Message[]) => sizeOfPrompt(rest) <= room / 4;
  if (messages.length === 1 || isSmall(usual.pose("").messages)) return usual;

  // A model obeys the last turn, so that is where each part goes, with what to do with it.
  const rest = longest.pose(MOVED);
  const pose = (text: string): Problem => ({ ...rest, messages: followedBy(rest.messages, text) });
  if (isSmall(rest.messages)) return { question: longest.question, pose };

  const system = messages.filter(({ role }) => role === "system");
  const kept = isSmall(system) ? system : [];
  const turns = messages.filter((message) => !kept.some((one) => one === message));
  const text = turns.map((turn) => `${turn.role}: ${textOf(turn)}${callsOf(turn)}`).join("\n\n");
  const parts = turns.flatMap(({ content }) => (typeof content === "string" ? [] : content));
  const images = parts.filter(({ type }) => type === "image");
  const content = images.length > 0 ? [...images, { type: "text" as const, text }] : text;
  return questionSlot({ ...problem, messages: [...kept, { role: "user", content }] });
}

function callsOf(message: Message): string {
  const calls = message.role === "assistant" ? (message.toolCalls ?? []) : [];
  return calls.map((call) => `\n${call.name}(${call.arguments})`).join("");
}

export function isRequest(text: string): boolean {
  return REQUEST.test(text);
}

export interface Ends {
  readonly opening: string;
  readonly closing: string;
}

/**
 * The two ends of the input, where a question about it stands. No rule can tell every request from the document, so
 * an end that does not read as one is still quoted briefly, unless `sure` forbids it.
 */
export function endsOf(text: string, room: number, sure: boolean): Ends {
  const units = unitsWithin(text.trim(), "paragraphs", room);
  const end = (inwards: readonly string[], flip: (units: string[]) => string[]): string => {
    const [near = []] = pack(inwards.slice(0, Math.ceil(inwards.length / 2)), sizeOf, room);
    const request = near.findLastIndex(isRequest);
    if (request >= 0)
      return flip(near.slice(0, request + 1))
        .join("")
        .trim();
    if (sure) return "";
    const [glimpse = []] = pack(flip(unitsWithin(near[0] ?? "", "sentences", GLIMPSE)), sizeOf, GLIMPSE);
    return flip(glimpse).join("").trim();
  };
  return { opening: end(units, (some) => some), closing: end(units.toReversed(), (some) => some.toReversed()) };
}
