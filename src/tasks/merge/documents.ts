import { withoutThinking } from "../../answers/text.ts";
import { CoppiceError } from "../../core/errors.ts";

export function tagged(documents: readonly string[]): string {
  return documents.map((text, i) => `<doc${i + 1}>\n${text}\n</doc${i + 1}>`).join("\n");
}

const TAGGED = /<(doc\d*)>([\s\S]*?)<\/\1>/gi;

/** Documents stand in `<doc1>` tags, or between lines of dashes. */
export function documentsIn(question: string): string[] {
  const inTags = [...question.matchAll(TAGGED)].map(([, , text = ""]) => text);
  const all = inTags.length > 0 ? inTags : question.split(/^[ \t]*(?:-{3,}|={3,})[ \t\r]*$/m);
  const documents = all.map((text) => text.trim()).filter(Boolean);
  if (documents.length > 1) return documents;
  throw new CoppiceError(
    "input",
    "The merge task needs two or more documents. Put a line of --- between them, or each in tags: <doc1>…</doc1>.",
  );
}

/** The question with only some of its documents. What it says outside their tags stays. */
export function withDocuments(question: string, documents: readonly string[]): string {
  const rest = question.replaceAll(TAGGED, "").trim();
  return rest === question.trim() ? tagged(documents) : `${rest}\n${tagged(documents)}`.trim();
}

/** What stands in the last `<merged>` tags, or else the whole reply. */
export function readMerged(reply: string): string | undefined {
  const last =
    withoutThinking(reply)
      .split(/<merged>/i)
      .at(-1) ?? "";
  return last.split(/<\/merged>/i)[0]?.trim() || undefined;
}
