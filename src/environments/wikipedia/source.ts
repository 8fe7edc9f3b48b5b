export interface Page {
  readonly title: string;
  /** Plain text, one paragraph to a line. */
  readonly text: string;
}

/** The page that a query names, or else the titles that come closest, best first. */
export type Found = { readonly page: Page } | { readonly similar: readonly string[] };

/** Where pages come from. A page's own title always finds it again. A failure is thrown, and is never a miss. */
export interface PageSource {
  search(query: string, signal: AbortSignal): Promise<Found>;
  /** The titles of the pages that a text mentions and that bear on a question, best first. */
  mentioned?(text: string, question: string): Promise<readonly string[]>;
}

export const MOST_SIMILAR = 5;
/** MediaWiki refuses a longer search. */
export const LONGEST_QUERY = 300;

/** An action is one line, so a title has to be. */
export function titleOf(written: string): string {
  return written.replace(/[\s\p{Cc}]+/gu, " ").trim();
}
