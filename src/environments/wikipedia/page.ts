import type { Page } from "./source.ts";

const SUMMARY_SENTENCES = 5;
const WINDOW = 4000;
const FOOTNOTES = /(?<=[.,;:!?)"”。])(?:\[(?:\d{1,3}|[a-z]|note \d{1,3}|citation needed)\])+/g;
const INITIAL = /(?:^|[\s(.])\p{Lu}\.$/u;
const ABBREVIATION = /\b(?:Mrs?|Ms|Dr|Prof|Rev|St|Mt|Ft|Adm|Gen|Col|Lt|Sgt|Capt|Gov|Sen|Bros|vs?|e\.g|i\.e|lit)\.$/;
/** After one of these, a capital letter and a stop ended a sentence, as in "World War I. The". */
const OPENER = /^(?:The|An?|It|Its|He|His|She|Her|They|This|In|On|After)\s/;

/** What a search shows of a page. */
export function summaryOf(page: Page): string {
  const sentences: string[] = [];
  for (const sentence of sentencesIn(page)) {
    if (sentences.push(sentence) === SUMMARY_SENTENCES) break;
  }
  return sentences.join(" ");
}

/** Each sentence that holds the keyword, in any case, numbered as a lookup shows it. */
export function resultsFor(page: Page, keyword: string): string[] {
  const fold = (text: string) => text.normalize("NFKC").toLowerCase().replaceAll("’", "'");
  const wanted = fold(keyword);
  const found = [...sentencesIn(page)].filter((sentence) => fold(sentence).includes(wanted));
  return found.map((sentence, i) => `(Result ${i + 1} / ${found.length}) ${sentence}`);
}

/** In the paper's words, with the titles as Python prints a list, since published prompts teach that form. */
export function notFound(query: string, similar: readonly string[]): string {
  const quoted = similar.map((title) => (title.includes("'") ? JSON.stringify(title) : `'${title}'`));
  return `Could not find ${query}. Similar: [${quoted.join(", ")}].`;
}

function* sentencesIn({ text }: Page): Generator<string> {
  const segmenter = new Intl.Segmenter("en", { granularity: "sentence" });
  for (const paragraph of text.replace(FOOTNOTES, "").split("\n")) {
    let held = "";
    let previous = "";
    for (const segment of segmentsOf(paragraph, segmenter)) {
      if (held && !runsOn(previous, segment)) {
        yield held.trim();
        held = "";
      }
      held += segment;
      previous = segment;
    }
    if (held.trim()) yield held.trim();
  }
}

/** Node 20 copies all that it was given for each segment, so a long paragraph goes in a window at a time. */
function* segmentsOf(paragraph: string, segmenter: Intl.Segmenter): Generator<string> {
  let start = 0;
  let at = 0;
  while (paragraph.length - at > WINDOW) {
    // The window's last segment may be unfinished, so the next window starts with it.
    const [, ...later] = segmenter.segment(paragraph.slice(at, at + WINDOW));
    for (const { index } of later) {
      yield paragraph.slice(start, at + index);
      start = at + index;
    }
    at = later.length > 0 ? start : at + WINDOW / 2;
  }
  for (const { index, segment } of segmenter.segment(paragraph.slice(at))) {
    const end = at + index + segment.length;
    yield paragraph.slice(start, end);
    start = end;
  }
}

/** Unicode's rules end a sentence at "Dr.", at the initials of a name, and at the "!" of "Oklahoma! is a musical". */
function runsOn(before: string, after: string): boolean {
  const end = before.trimEnd().slice(-10);
  return /^[\p{Ll}(]/u.test(after) || ABBREVIATION.test(end) || (INITIAL.test(end) && !OPENER.test(after));
}
