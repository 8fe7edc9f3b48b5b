import { messageOf as causeOf } from "../core/errors.ts";
import type { Json, JsonObject } from "../core/json.ts";
import { isRecord } from "../core/json.ts";
import type { Message } from "../core/model.ts";
import { documentInput } from "../files/document.ts";
import { isList } from "../files/json.ts";
import { quoteAll } from "../files/problem.ts";
import { choiceLines } from "./choices.ts";
import { agreedValue, isBlank, type Layout, textOf } from "./columns.ts";
import { messageOf, replyIn, roleOf, saidIn, turnsIn, withParts } from "./conversation.ts";
import { fill } from "./template.ts";
import type { Row } from "./types.ts";

type Asked = Pick<Row, "question" | "messages" | "fault"> & {
  /** The conversation ended with the assistant's reply, which is left out. */
  readonly hadReply?: boolean;
};

/** The question with its context, input and options, or why the row has none. */
export function questionOf(place: string, fields: JsonObject, layout: Layout): Asked {
  const { template, file } = layout;
  const failed = (cause: string) => ({ question: "", fault: `${place}: ${cause}.` });
  const empty = () => failed(`the question (${quoteAll(layout.question)}) is empty`);
  if (template) {
    if (file === undefined && layout.question.every((column) => isBlank(fields[column]))) return empty();
    return { question: fill(template.text, (slot) => prose(fields[template.columns.get(slot) ?? ""])) };
  }

  const value = agreedValue(place, fields, layout.question, "--question-column");
  const turns = turnsIn(value);
  const question = turns ? "" : prose(isList(value) && value.length === 0 ? "" : value);
  if (!turns && question === "" && file === undefined) return empty();
  const texts = (columns: readonly string[]) => columns.map((column) => prose(fields[column]));
  const [before, after] = [texts(layout.before), [...texts(layout.after), choiceLines(place, fields, layout)]];
  if (!turns) return { question: [...before, question, ...after].filter(Boolean).join("\n\n") };

  const hadReply = replyIn(turns) !== undefined;
  try {
    const given = turns.slice(0, hadReply ? -1 : undefined).map(messageOf);
    const last = given.findLastIndex(({ role }) => role === "user");
    if (!given[last]?.content.length) return empty();
    const asParts = (all: readonly string[]) => all.filter(Boolean).map((text) => ({ type: "text", text }) as const);
    const messages = withParts(given, last, asParts(before), asParts(after));
    const isOneText = messages.length === 1 && typeof messages[0]?.content === "string";
    return { question: messages.map(wordsOf).join("\n\n"), ...(!isOneText && { messages }), hadReply };
  } catch (error) {
    return failed(causeOf(error));
  }
}

function wordsOf({ content }: Message): string {
  return typeof content === "string" ? content.trim() : documentInput(content).question;
}

/** Text from the shapes that hold text: a chat, ARC's stem, and HotpotQA's titled sentences. */
function prose(value: Json | undefined): string {
  const turns = turnsIn(value);
  if (turns) return turns.map((turn) => `${roleOf(turn)}: ${saidIn(turn)}`).join("\n");
  if (isRecord(value) && typeof value.stem === "string") return value.stem.trim();
  if (isRecord(value) && isList(value.title) && isList(value.sentences)) {
    const { title, sentences } = value;
    const joined = (each: Json) =>
      isList(each) && each.every((one) => typeof one === "string") ? each.join("") : textOf(each);
    return sentences.map((each, at) => `${textOf(title[at])}: ${joined(each)}`).join("\n");
  }
  return textOf(value);
}
