import { CoppiceError, messageOf } from "../../core/errors.ts";
import { readPage, readReward } from "./html.ts";
import { type Choices, listingOf } from "./page.ts";
import type { Shop } from "./shop.ts";

export interface Server {
  /** With no slash at its end. */
  readonly url: string;
  readonly timeoutSeconds: number;
}

/** The server wants a session for every page. It gives this one a random goal, which is never shown or scored. */
const BROWSING = "coppice";
/** The paper's agent sees only the first page of results. */
const PAGE = "1";

/** The original server. With no session, the shopper follows `question` and gets no reward. */
export function serverShop(server: Server, question: string, number: number | undefined): Shop {
  const session = number === undefined ? BROWSING : `fixed_${number}`;
  let instruction: string | undefined;

  /** The server knows a session only once its first page was asked for, and a resumed run starts further on. */
  async function begin(signal: AbortSignal): Promise<string> {
    instruction ??= (await get(server, [session], readPage, signal)).instruction;
    return instruction;
  }

  async function visit<T>(route: string, parts: readonly string[], read: Reader<T>, signal: AbortSignal): Promise<T> {
    await begin(signal);
    return get(server, [route, session, ...parts], read, signal);
  }

  return {
    async instruction(signal) {
      const own = await begin(signal);
      return number === undefined ? question : own;
    },
    results: (query, signal) => visit("search_results", [keywords(query), PAGE], pageIn, signal),
    item({ asin, query, choices }, signal) {
      function read(html: string) {
        const page = pageIn(html);
        const listing = page && listingOf(asin, page);
        return listing && { page, listing };
      }
      return visit("item_page", [asin, keywords(query), PAGE, literal(choices)], read, signal);
    },
    detail: ({ asin, query, choices }, detail, signal) =>
      visit("item_sub_page", [asin, keywords(query), PAGE, detail, literal(choices)], pageIn, signal),
    buy: async ({ asin, choices }, signal) =>
      number === undefined ? null : visit("done", [asin, literal(choices)], readReward, signal),
  };
}

/** Gives nothing when the page is not the one expected. */
type Reader<T> = (html: string) => T | undefined;

function pageIn(html: string) {
  return readPage(html)?.page;
}

async function get<T>(server: Server, parts: readonly string[], read: Reader<T>, signal: AbortSignal): Promise<T> {
  const { url, timeoutSeconds } = server;
  const path = `/${parts.map((part) => encodeURIComponent(part.toWellFormed())).join("/")}`;
  const failure = (what: string, cause?: unknown) =>
    new CoppiceError("provider", `The WebShop server at ${url}, asked for ${path}, ${what}`, { cause });

  const timeout = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
  let response: Response;
  let html: string;
  try {
    response = await fetch(url + path, { signal: AbortSignal.any([signal, timeout]), redirect: "manual" });
    html = await response.text();
  } catch (error) {
    signal.throwIfAborted();
    if (timeout.aborted)
      throw failure(`took over ${timeoutSeconds} s. If it is still loading, raise timeoutSeconds=.`, error);
    const cause = error instanceof Error && error.cause ? error.cause : error;
    throw failure(`could not be reached (${messageOf(cause) || messageOf(error)}). Check that it is running.`, error);
  }
  if (!response.ok) throw failure(`answered ${response.status}. Check the address, the session and the server's log.`);
  const found = read(html);
  if (found === undefined) throw failure("sent something else. Check that this is a WebShop server.");
  return found;
}

/** Its router splits at a slash even when encoded, and it reads `[` as Python and `<r>` as a command. Search ignores all three. */
function keywords(query: string): string {
  return query.replace(/[/[<]/g, " ").trim();
}

/** JSON that Python reads as a dict, with no slash for the router to split at. */
function literal(choices: Choices): string {
  return JSON.stringify(choices).replaceAll("/", "\\u002f");
}
