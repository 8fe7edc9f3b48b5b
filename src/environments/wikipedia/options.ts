import { CoppiceError } from "../../core/errors.ts";
import { refuseUnknown } from "../../core/suggest.ts";
import { quote } from "../../files/problem.ts";

export interface WikipediaOptions {
  /** A file or a folder of pages, in place of a live site. */
  readonly corpus?: string;
  /** Your email address or web page, for the User-Agent. The default is `COPPICE_WIKIPEDIA_CONTACT`. */
  readonly contact?: string;
  /** Another MediaWiki: its `api.php`, or a host that has one at `/w/api.php`. The default is English Wikipedia. */
  readonly url?: string;
  /** The most requests a minute. The default is 200, which is what Wikimedia allows. */
  readonly rate?: number | string;
}

export interface Site {
  readonly url: string;
  readonly contact: string | undefined;
  readonly rate: number;
}

const NAMES = ["corpus", "contact", "url", "rate"];
const WIKIPEDIA = "https://en.wikipedia.org";
const RATE = 200;

export function settingsOf(owner: string, options: WikipediaOptions): { corpus: string | undefined; site: Site } {
  const refuse = (name: string, wanted: string, value: unknown) =>
    new CoppiceError("input", `${owner}: ${name} must be ${wanted}, not ${quote(value)}.`);
  if (typeof options !== "object" || !options) throw refuse("its argument", "an object, such as { corpus }", options);
  refuseUnknown(`option of ${owner}`, Object.keys(options), NAMES);

  const { corpus, url = WIKIPEDIA, rate = RATE } = options;
  const contact = options.contact ?? (process.env.COPPICE_WIKIPEDIA_CONTACT?.trim() || undefined);
  if (corpus !== undefined && (typeof corpus !== "string" || corpus === "")) throw refuse("corpus", "a path", corpus);
  if (corpus !== undefined && options.url !== undefined) {
    throw new CoppiceError("input", `${owner} reads either a corpus or a url. Leave one out.`);
  }
  if (corpus === undefined && contact !== undefined && !isContact(contact)) {
    const name = options.contact === undefined ? "COPPICE_WIKIPEDIA_CONTACT" : "contact";
    throw refuse(name, "your email address or web page, in ASCII", contact);
  }
  if (!(Number(rate) >= 1)) throw refuse("rate", "a number of requests a minute, from 1", rate);
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw refuse("url", "an address such as https://wiki.example.org/w/api.php", url);
  }
  return { corpus, site: { url: apiOf(owner, new URL(url)), contact, rate: Number(rate) } };
}

function isContact(contact: unknown): boolean {
  return typeof contact === "string" && /^[ -~]{1,200}$/.test(contact) && /\S@\S+\.\S|https?:\/\/\S/.test(contact);
}

function apiOf(owner: string, { origin, pathname, username, password }: URL): string {
  if (username || password) {
    throw new CoppiceError("input", `${owner}: url holds a login, and only open wikis can be read. Leave it out.`);
  }
  return origin + (/^\/(?:wiki(?:\/[^.]*)?)?$/.test(pathname) ? "/w/api.php" : pathname);
}
