const SOURCE = Symbol("source");

/** HTML or SVG that only `html` can make, so that no string is ever mistaken for it. */
export interface Markup {
  readonly [SOURCE]: string;
}

/** `false`, `null` and `undefined` render as nothing. */
export type Content = Markup | string | number | false | null | undefined | readonly Content[];

const ENTITIES: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};

/** XML refuses most control characters, and a direction override would reorder the text around it. */
const UNPRINTABLE = /[^\P{Cc}\t\n\r]|[\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Escapes every value that is not markup already. Put values only in text and in quoted attributes. */
export function html(parts: TemplateStringsArray, ...values: readonly Content[]): Markup {
  return { [SOURCE]: parts.map((part, index) => part + render(values[index])).join("") };
}

export function render(content: Content): string {
  if (content === false || content === null || content === undefined) return "";
  if (typeof content !== "object") return escapeText(String(content));
  return SOURCE in content ? content[SOURCE] : content.map(render).join("");
}

function escapeText(text: string): string {
  return text
    .toWellFormed()
    .replaceAll(UNPRINTABLE, "\ufffd")
    .replaceAll(/[&<>"']/g, (character) => ENTITIES[character] ?? character);
}
