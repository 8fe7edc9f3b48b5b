import MiniSearch from "minisearch";
import { groupBy } from "../../core/json.ts";
import { LONGEST_QUERY, MOST_SIMILAR, type Page, type PageSource } from "./source.ts";

const MOST_TITLE_WORDS = 12;
const QUALIFIER = /\s*\([^()]*\)$/;
/** Stop words would make every page match every query a little. */
const COMMON = new Set("a an and are as at by for from in is it of on or the to was what which who with".split(" "));

/** Pages in memory, whose titles are distinct. */
export function corpusSource(pages: readonly Page[]): PageSource {
  const exact = new Map(pages.map((page) => [page.title, page]));
  const byTitle = groupBy(pages, ({ title }) => keyOf(title));
  const bySubject = groupBy(pages, ({ title }) => keyOf(title.replace(QUALIFIER, "")));
  const pagesNamed = (key: string) => byTitle.get(key) ?? bySubject.get(key) ?? [];
  let index: Promise<MiniSearch> | undefined;

  return {
    async search(query) {
      // "Vasa" opens "Vasa (ship)" as a redirect would, unless there is another Vasa.
      const named = pagesNamed(keyOf(query));
      const page = exact.get(query) ?? (named.length === 1 ? named[0] : undefined);
      if (page) return { page };
      index ??= indexOf(pages);
      const titles = [...named.map(({ title }) => title), ...closest(await index, query)];
      return { similar: [...new Set(titles)].slice(0, MOST_SIMILAR) };
    },

    async mentioned(text, question) {
      const titles = titlesIn(text, pagesNamed);
      index ??= indexOf(pages);
      const hits = (await index).search(question.slice(0, LONGEST_QUERY), { filter: ({ id }) => titles.has(id) });
      return hits.map(({ id }) => String(id));
    },
  };
}

/** The longest name wins, so that "New York City" does not mention York. */
function titlesIn(text: string, pagesNamed: (key: string) => readonly Page[]): Set<string> {
  const words = wordsOf(text);
  const titles = new Set<string>();
  for (let at = 0; at < words.length; ) {
    let length = Math.min(MOST_TITLE_WORDS, words.length - at);
    const named = () => pagesNamed(words.slice(at, at + length).join(" "));
    while (length > 1 && named().length === 0) length--;
    for (const { title } of named()) titles.add(title);
    at += length;
  }
  return titles;
}

async function indexOf(pages: readonly Page[]): Promise<MiniSearch> {
  const index = new MiniSearch({
    idField: "title",
    fields: ["title", "text"],
    tokenize: wordsOf,
    processTerm: (word) => (COMMON.has(word) ? null : word),
  });
  await index.addAllAsync(pages, { chunkSize: 500 });
  return index;
}

/** Titles may be misspelt. The text is searched too, so that a description finds its subject. */
function closest(index: MiniSearch, query: string): string[] {
  const queries = [query.slice(0, LONGEST_QUERY)];
  // A word that some page has is spelt as it was meant: "evolution" is no slip for "solution".
  const isUnknown = (word: string) => index.search(word).length === 0;
  const fuzzy = (word: string) => isUnknown(word) && 0.2;
  const inTitle = { queries, fields: ["title"], fuzzy, prefix: isUnknown, boost: { title: 3 } };
  const hits = index.search({ combineWith: "OR", queries: [inTitle, { queries, fields: ["text"] }] });
  return hits.slice(0, MOST_SIMILAR).map(({ id }) => String(id));
}

/** Without case, accents or punctuation, but for the signs that tell C from C++ and C#. */
function wordsOf(text: string): string[] {
  const plain = text.normalize("NFKD").toLowerCase().replaceAll("&", " and ");
  return plain.replace(/[\u0300-\u036f'’]/g, "").match(/[\p{L}\p{M}\p{N}]+[+#]*/gu) ?? [];
}

function keyOf(title: string): string {
  return wordsOf(title).join(" ").replace(/^the /, "") || title;
}
