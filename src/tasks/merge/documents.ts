import { withoutThinking } from "../../answers/reading/reply.ts";
import { CoppiceError } from "../../core/errors.ts";

export function tagged(documents: readonly string[]): string {
  return documents.map((text, i) => `<doc${i + 1}>\n${text}\n</doc${i + 1}>`).join("\n");
}

/** What stands inside each pair of tags, and all that stands outside. One pass, however many tags are never closed. */
function untagged(question: string): { inside: string[]; outside: string } {
  const tags = [...question.matchAll(/<(\/?)(doc\d*)>/gi)].map(({ 0: tag, 1: slash, 2: name = "", index }) => ({
    name: name.toLowerCase(),
    closes: slash === "/",
    start: index,
    end: index + tag.length,
  }));
  const lastClosed = new Map(tags.filter(({ closes }) => closes).map(({ name, start }) => [name, start]));
  const inside: string[] = [];
  let outside = "";
  let at = 0;
  let open: string | undefined;
  for (const { name, closes, start, end } of tags) {
    if (open === undefined && !closes && start < (lastClosed.get(name) ?? 0)) {
      outside += question.slice(at, start);
      open = name;
      at = end;
    } else if (closes && name === open) {
      inside.push(question.slice(at, start));
      open = undefined;
      at = end;
    }
  }
  return { inside, outside: outside + question.slice(at) };
}

/** Documents stand in `<doc1>` tags, or between lines of dashes. */
export function documentsIn(question: string): string[] {
  const { inside } = untagged(question);
  const all = inside.length > 0 ? inside : question.split(/^[ \t]*(?:-{3,}|={3,})[ \t\r]*$/m);
  const documents = all.map((text) => text.trim()).filter(Boolean);
  if (documents.length > 1) return documents;
  throw new CoppiceError(
    "input",
    "The merge task needs two or more documents. Put a line of --- between them, or each in tags: <doc1>…</doc1>.",
  );
}

/** The question with only some of its documents. What it says outside their tags stays. */
export function withDocuments(question: string, documents: readonly string[]): string {
  const { inside, outside } = untagged(question);
  return inside.length === 0 ? tagged(documents) : `${outside.trim()}\n${tagged(documents)}`.trim();
}

/** What stands in the last `<merged>` tags, or else the whole reply. */
export function readMerged(reply: string): string | undefined {
  const last =
    withoutThinking(reply)
      .split(/<merged>/i)
      .at(-1) ?? "";
  return last.split(/<\/merged>/i)[0]?.trim() || undefined;
}
