import type { Json, JsonObject } from "../core/json.ts";
import { isRecord } from "../core/json.ts";
import { isList } from "../files/json.ts";
import { problem, quoteAll } from "../files/problem.ts";
import { choiceLines } from "./choices.ts";
import { agreedValue, type Layout, textOf } from "./columns.ts";

/** The question with its context, input and options. */
export function questionOf(place: string, fields: JsonObject, layout: Layout): string {
  const question = prose(agreedValue(place, fields, layout.question, "--question-column"));
  if (question === "" && layout.file === undefined) {
    throw problem(
      place,
      `the question (${quoteAll(layout.question)}) is empty. ` +
        "Fill it in, remove the row, or name another column with --question-column.",
    );
  }
  const parts = (columns: readonly string[]) => columns.map((column) => prose(fields[column]));
  const options = choiceLines(place, fields, layout);
  return [...parts(layout.before), question, ...parts(layout.after), options].filter((part) => part).join("\n\n");
}

/** Text from the shapes that hold text: chat messages, ARC's stem, and HotpotQA's titled sentences. */
function prose(value: Json | undefined): string {
  if (isList(value) && value.every(isMessage)) return value.map(({ content }) => textOf(content)).join("\n\n");
  if (isRecord(value) && typeof value.stem === "string") return value.stem.trim();
  if (isRecord(value) && isList(value.title) && isList(value.sentences)) {
    const { title, sentences } = value;
    const joined = (each: Json) =>
      isList(each) && each.every((one) => typeof one === "string") ? each.join("") : textOf(each);
    return sentences.map((each, at) => `${textOf(title[at])}: ${joined(each)}`).join("\n");
  }
  return textOf(value);
}

function isMessage(value: Json): value is JsonObject {
  return isRecord(value) && typeof value.role === "string" && typeof value.content === "string";
}
