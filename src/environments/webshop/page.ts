/** One visible text of a page. A link is a product's id, and an option belongs to the last plain text before it. */
export interface PageElement {
  readonly kind: "text" | "button" | "link" | "option";
  readonly text: string;
}

/** What a page shows under the instruction. */
export type Page = readonly PageElement[];

/** Option groups in the page's order, each with its values. */
export type OptionGroups = readonly (readonly [group: string, values: readonly string[]])[];

/** The value chosen in each group. */
export type Choices = Readonly<Record<string, string>>;

/** A product as its pages show it. `price` is text, such as "$8.5 to $12.0". */
export interface Listing {
  readonly asin: string;
  readonly title: string;
  readonly price: string;
  readonly options: OptionGroups;
}

export const BACK = "Back to Search";
export const PREVIOUS = "< Prev";
export const BUY = "Buy Now";
export const DETAIL_BUTTONS = ["Description", "Features", "Reviews"] as const;
/** The shop answers a click on Attributes, though it shows no such button. */
export const DETAILS = [...DETAIL_BUTTONS, "Attributes"] as const;
export type Detail = (typeof DETAILS)[number];

/** The paper shows the model only this many of a page's ten results. */
export const SHOWN_RESULTS = 3;
const PRICE = "Price: ";

const plain = (text: string): PageElement => ({ kind: "text", text });
const button = (text: string): PageElement => ({ kind: "button", text });
const link = (text: string): PageElement => ({ kind: "link", text });
const option = (text: string): PageElement => ({ kind: "option", text });

export function startPage(instruction: string): Page {
  return [plain("Webshop"), plain("Instruction: "), plain(instruction), button("Search")];
}

export function resultsPage(total: number, listings: readonly Listing[]): Page {
  const rows = listings.flatMap(({ asin, title, price }) => [link(asin), plain(title), plain(price)]);
  return [button(BACK), plain(`Page 1 (Total results: ${total})`), button("Next >"), ...rows];
}

export function itemPage({ title, price, options }: Listing): Page {
  const groups = options.flatMap(([group, values]) => [plain(group), ...values.map(option)]);
  const facts = [title, PRICE + price, "Rating: N.A."].map(plain);
  return [button(BACK), button(PREVIOUS), ...groups, ...facts, ...DETAIL_BUTTONS.map(button), button(BUY)];
}

export function detailPage(texts: readonly string[]): Page {
  return [button(BACK), button(PREVIOUS), ...texts.filter(Boolean).map(plain)];
}

/** The page as ReAct's authors put it to the model, to the last space. */
export function render(page: Page, choices: Choices = {}): string {
  let shown = "";
  let group = "";
  let links = 0;
  for (const { kind, text } of page) {
    if (kind === "link" && ++links > SHOWN_RESULTS) break;
    if (kind === "text") group = text;
    if (kind === "option") shown += choices[group] === text ? `[[${text}]]` : `[${text}]`;
    else shown += kind === "text" ? `\n${text} ` : `\n[${text}] `;
  }
  return shown;
}

export function linksOf(page: Page): string[] {
  return page.filter(({ kind }) => kind === "link").map(({ text }) => text);
}

/** Reads an item page back. Undefined when it is some other page. */
export function listingOf(asin: string, page: Page): Listing | undefined {
  const priceAt = page.findLastIndex(({ kind, text }) => kind === "text" && text.startsWith(PRICE));
  const [title, price] = [page[priceAt - 1], page[priceAt]];
  if (!title || !price) return undefined;

  const groups: [string, string[]][] = [];
  for (const { kind, text } of page) {
    if (kind === "text") groups.push([text, []]);
    if (kind === "option") groups.at(-1)?.[1].push(text);
  }
  const options = groups.filter(([, values]) => values.length > 0);
  return { asin, title: title.text, price: price.text.slice(PRICE.length), options };
}
