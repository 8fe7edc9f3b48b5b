import { HTMLElement, parse } from "node-html-parser";
import type { Page, PageElement } from "./page.ts";

const UNSEEN = ["HEAD", "SCRIPT", "STYLE", "TITLE"];
/** Each is many times what the shop's pages need. The parser's time grows faster than its input, and it recurses. */
const MOST_TAGS = 20_000;
const DEEPEST = 300;

/** The instruction, and all that follows it. Undefined when this is no page of the shop. */
export function readPage(html: string): { instruction: string; page: Page } | undefined {
  const document = documentOf(html);
  const pieces = document ? piecesOf(document) : [];
  const label = pieces.findIndex(({ text }) => text === "Instruction:");
  const [instruction, ...page] = label < 0 ? [] : pieces.slice(label + 1);
  return instruction && { instruction: instruction.text, page };
}

/** The last page holds the goal too, in hidden markup, so nothing but this number is read from it. */
export function readReward(html: string): number | undefined {
  const text = documentOf(html)?.querySelector("#reward pre")?.text.trim();
  const reward = text ? Number(text) : Number.NaN;
  return reward >= 0 && reward <= 1 ? reward : undefined;
}

function documentOf(html: string): HTMLElement | undefined {
  if (html.split("<", MOST_TAGS).length === MOST_TAGS) return undefined;
  // The server's templates close some headings with the wrong tag.
  const document = parse(html.replace(/^\s*<!doctype[^>]*>/i, ""), { parseNoneClosedTags: true });
  let level = [document];
  for (let depth = 0; depth < DEEPEST; depth++) level = level.flatMap(({ children }) => children);
  return level.length === 0 ? document : undefined;
}

function piecesOf(element: HTMLElement): PageElement[] {
  if (UNSEEN.includes(element.tagName)) return [];
  return element.childNodes.flatMap((node) => {
    if (node instanceof HTMLElement) return piecesOf(node);
    const text = node.text.trim();
    return text ? [{ kind: kindOf(element), text }] : [];
  });
}

function kindOf({ tagName, classList }: HTMLElement): PageElement["kind"] {
  if (tagName === "BUTTON") return "button";
  if (tagName === "LABEL") return "option";
  return classList.contains("product-link") ? "link" : "text";
}
