import { CoppiceError } from "../../core/errors.ts";
import { createSlots } from "../../models/remote/slots.ts";
import { fields, list, string } from "../../models/remote/untyped-json.ts";
import { openApi } from "./api.ts";
import type { Site } from "./options.ts";
import { type Found, LONGEST_QUERY, MOST_SIMILAR, type Page, type PageSource } from "./source.ts";

const CACHED = 256;
const FRESH_MS = 3_600_000;
/** No title has these. The API would read "A|B" as two titles, and "C#" as the page "C". */
const NOT_IN_TITLES = /[#<>[\]|{}\p{Cc}]/u;
const HEADINGS = /^=+ .* =+$/gm;

/** A page, or the title of one that only lists others. */
type Titled = { readonly page: Page } | { readonly ambiguous: string } | undefined;

/** A live wiki. Searches go one at a time, and recent ones are remembered. */
export function mediaWiki(site: Site): PageSource {
  const api = openApi(site);
  const turn = createSlots(1);
  const recent = new Map<string, { found: Found; at: number }>();

  async function titled(title: string, signal: AbortSignal): Promise<Titled> {
    const wanted = { titles: title, redirects: "1", prop: "extracts|pageprops", explaintext: "1" };
    const page = fields(list((await api({ ...wanted, ppprop: "disambiguation" }, signal)).pages)[0]);
    // Missing, invalid, special and interwiki titles have no id.
    if (page.pageid === undefined) return undefined;
    if ("disambiguation" in fields(page.pageprops)) return { ambiguous: string(page.title) };
    if (typeof page.extract !== "string") {
      throw new CoppiceError("provider", `The wiki at ${site.url} gives no plain text. It needs TextExtracts enabled.`);
    }
    const text = page.extract.replace(HEADINGS, "").trim();
    return text ? { page: { title: string(page.title), text } } : undefined;
  }

  async function titlesFor(query: string, what: "nearmatch" | "text", signal: AbortSignal): Promise<string[]> {
    const wanted = { list: "search", srsearch: query, srwhat: what, srlimit: String(MOST_SIMILAR + 1), srprop: "" };
    return list((await api(wanted, signal)).search).map((hit) => string(fields(hit).title));
  }

  /** Titles are case-sensitive after their first letter, and a near match is not. */
  async function nearly(query: string, signal: AbortSignal): Promise<Titled> {
    const [title] = await titlesFor(query, "nearmatch", signal);
    return title ? titled(title, signal) : undefined;
  }

  async function find(query: string, signal: AbortSignal): Promise<Found> {
    const named = NOT_IN_TITLES.test(query)
      ? undefined
      : ((await titled(query, signal)) ?? (await nearly(query, signal)));
    if (named && "page" in named) return named;
    const similar = (await titlesFor(query, "text", signal)).filter((title) => title !== named?.ambiguous);
    return { similar: similar.slice(0, MOST_SIMILAR) };
  }

  function recall(query: string): Found | undefined {
    const entry = recent.get(query);
    return entry && performance.now() - entry.at < FRESH_MS ? entry.found : undefined;
  }

  function remember(query: string, found: Found): Found {
    for (const key of "page" in found ? [query, found.page.title] : [query]) {
      recent.delete(key);
      recent.set(key, { found, at: performance.now() });
    }
    for (const oldest of [...recent.keys()].slice(0, -CACHED)) recent.delete(oldest);
    return found;
  }

  return {
    async search(query, signal) {
      const known = recall(query);
      if (known) return known;
      await turn.acquire(signal);
      try {
        // The search that this one waited behind may have been the same.
        return recall(query) ?? remember(query, await find(query.slice(0, LONGEST_QUERY), signal));
      } finally {
        turn.release();
      }
    },
  };
}
