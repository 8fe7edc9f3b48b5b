import TurndownService from "turndown";
import { inTime } from "../../core/in-time.ts";
import { LONGEST_READ_MS } from "./failure.ts";
import { markdownTable } from "./page.ts";

/** The part of the DOM that is used here. */
interface Element {
  readonly nodeName: string;
  readonly children: ArrayLike<Element>;
  getAttribute(name: string): string | null;
  hasAttribute(name: string): boolean;
  querySelector(selector: string): Element | null | undefined;
}

const UNSEEN = ["SCRIPT", "STYLE", "TEMPLATE", "NOSCRIPT", "XML"];
const HIDING = /(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)/i;
const LONGEST_SPAN = 100;
/** They mark the ends of a cell and of a row in converted text, until their table is made. */
const [CELL, ROW] = ["\u001f", "\u001e"];

/** The text that a browser would show, with headings, lists and tables as Markdown. Nothing is run or fetched. */
export function htmlText(html: string): string {
  const converter = new TurndownService({
    headingStyle: "atx",
    codeBlockStyle: "fenced",
    bulletListMarker: "-",
    br: "",
    blankReplacement: (_, node) => endOf(node) ?? (Object(node).isBlock ? "\n\n" : ""),
  });
  // The text is for a model, and is never rendered.
  converter.escape = (text) => text.replaceAll(CELL, " ").replaceAll(ROW, " ");
  const rule = (filter: (node: Element) => boolean, replacement: (content: string, node: Element) => string) =>
    converter.addRule("", { filter, replacement });
  const named =
    (...names: string[]) =>
    (node: Element) =>
      names.includes(node.nodeName);
  rule(named("A", "B", "STRONG", "I", "EM", "THEAD", "TBODY", "TFOOT"), (content) => content);
  rule(named("S", "DEL", "STRIKE"), (content) => `~~${content}~~`);
  rule(named("SUP"), (content) => `^${content}`);
  rule(named("TITLE"), (content) => `\n\n${content}\n\n`);
  rule(named("IMG"), (_, node) => node.getAttribute("alt") ?? "");
  rule(named("INPUT"), (_, node) => fieldText(node));
  rule(named("CAPTION"), (content) => content.trim() + ROW);
  rule(named("TD", "TH", "TR"), (content, node) => content.trim() + endOf(node));
  rule(named("TABLE"), tableText);
  // The rule that is added last is tried first.
  rule(isUnseen, () => "");
  return inTime(LONGEST_READ_MS, () => converter.turndown(html)).replace(/[ \t]+$/gm, "");
}

function isUnseen(node: Element): boolean {
  return UNSEEN.includes(node.nodeName) || node.hasAttribute("hidden") || HIDING.test(node.getAttribute("style") ?? "");
}

function fieldText(node: Element): string {
  const type = node.getAttribute("type")?.toLowerCase();
  if (type === "checkbox" || type === "radio") return node.hasAttribute("checked") ? "[x] " : "[ ] ";
  return type === "hidden" || type === "password" ? "" : ` ${node.getAttribute("value") ?? ""} `;
}

/** A cell ends with how many columns and rows it spans. */
function endOf(node: Element): string | undefined {
  if (node.nodeName === "TR") return ROW;
  if (node.nodeName !== "TD" && node.nodeName !== "TH") return undefined;
  const span = (name: string) =>
    Math.min(LONGEST_SPAN, Math.max(1, Number.parseInt(node.getAttribute(name) ?? "", 10) || 1));
  return `${CELL}${span("colspan")} ${span("rowspan")}${CELL}`;
}

function tableText(content: string, table: Element): string {
  const captions: string[] = [];
  const rows: string[][] = [];
  let at = 0;
  for (const row of content.split(ROW)) {
    const pieces = row.split(CELL);
    if (pieces.length === 1) {
      captions.push(row.trim());
      continue;
    }
    for (let piece = 0, column = 0; piece + 1 < pieces.length; piece += 2) {
      const [columns = 1, down = 1] = pieces[piece + 1]?.split(" ").map(Number) ?? [];
      while (rows[at]?.[column] !== undefined) column++;
      for (let below = at; below < at + down; below++) {
        const cells = rows[below] ?? [];
        for (let across = 0; across < columns; across++) cells[column + across] = across ? "" : (pieces[piece] ?? "");
        rows[below] = cells;
      }
    }
    at++;
  }
  const grid = rows.slice(0, at).filter((cells) => cells.some((cell) => cell.trim()));
  // Mail and old pages lay themselves out with tables.
  const isLayout = table.querySelector("table, h1, h2, h3") || grid.every((cells) => cells.length < 2);
  const oneLine = (cell: string) => cell.replace(/\s+/g, " ").trim();
  const body = isLayout ? grid.flat() : [markdownTable(grid.map((cells) => cells.map(oneLine)))];
  return `\n\n${[...captions, ...body].filter((block) => block.trim()).join("\n\n")}\n\n`;
}
