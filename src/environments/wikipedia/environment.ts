import type { Environment, Trajectory, Turn } from "../../core/environment.ts";
import { notFound, resultsFor, summaryOf } from "./page.ts";
import { LONGEST_QUERY, type Page, type PageSource, titleOf } from "./source.ts";
import type { Wiki } from "./wiki.ts";

/** The open page, and how far the last lookup has got in it. The text stays with the source. */
export interface WikiState {
  readonly title?: string;
  readonly keyword?: string;
  readonly cursor?: number;
  /** The titles that a guided agent has opened. */
  readonly read?: readonly string[];
}

/** The parts of the environment that differ between HotpotQA and FEVER. */
interface EpisodeRules {
  readonly steps: number;
  readonly examples: readonly Trajectory[];
  /** The only answers, where there is such a list. */
  readonly labels?: readonly string[];
}

const ACTION = /^(search|lookup|finish|think)\[(.*)\]$/s;
const MOST_READ_BEFORE_RELATED = 3;
/** Titles further down a list of similar ones seldom share more than a word with the query. */
const CLOSE_ENOUGH = 2;
const NO_MORE = "No more results.";

/** ReAct's Wikipedia: search, lookup and finish. */
export function wikipedia(wiki: Wiki, { steps, examples, labels }: EpisodeRules): Environment<WikiState> {
  const instructions = [
    "You can read an encyclopedia, with three actions.",
    "search[title] shows the start of the page with that title, or else lists similar titles.",
    "lookup[word] shows the next sentence of the open page that has that word.",
    `finish[answer] gives your answer${labels ? `, which is one of: ${labels.join(", ")}` : ""}.`,
  ].join("\n");

  return {
    get id() {
      return wiki.id();
    },
    thoughts: "dense",
    steps,
    optional: true,
    open: (question) => ({
      instructions,
      examples: (style) => (style === "reasoning" ? [examples] : []),
      grammar: (place) => grammarOf(place, labels),
      async start() {
        // A missing contact or a bad corpus is found here, before a model is called.
        await wiki.open();
        return { state: {}, observation: "" };
      },
      step: async (place, action, signal) => step(await wiki.open(), place, action.trim(), signal),
      guided: {
        step: async (place, action, signal) => guidedStep(await wiki.open(), question, place, action.trim(), signal),
      },
    }),
  };
}

async function step(
  source: PageSource,
  place: WikiState,
  action: string,
  signal: AbortSignal,
  read?: readonly string[],
): Promise<Turn<WikiState>> {
  const [, verb, written = ""] = ACTION.exec(action) ?? [];
  const argument = written.trim();
  if (verb === "search" && argument) return search(source, place, argument, signal, read);
  if (verb === "lookup" && argument) return lookup(source, place, argument, signal);
  if (verb === "finish") return { state: place, observation: "Episode finished.", done: true, said: argument };
  if (verb === "think") return { state: place, observation: "Nice thought.", fault: "nothing" };
  const observation = `Invalid action: ${action}\nWrite one of search[title], lookup[word] and finish[answer].`;
  return { state: place, observation, fault: "malformed" };
}

async function guidedStep(source: PageSource, question: string, place: WikiState, action: string, signal: AbortSignal) {
  const { read = [] } = place;
  const { state, observation, ...rest } = await step(source, place, action, signal, read);
  const opened = state.title !== undefined && !read.includes(state.title) ? [state.title] : [];
  const titles = [...read, ...opened];
  const advice = observation === NO_MORE ? " Search for the page of another name, or finish." : "";
  // A small model answers from the first page that it reads, though the question takes two.
  const isEarly = opened.length > 0 && read.length < MOST_READ_BEFORE_RELATED;
  const related = isEarly ? await relatedPage(source, question, observation, titles, signal) : undefined;
  const more = related ? `\nRelated page, ${related.title}: ${summaryOf(related)}` : "";
  if (related) titles.push(related.title);
  return { ...rest, state: { ...state, read: titles }, observation: observation + advice + more };
}

/** An unread page that the question or the open page mentions. Failing that, a first search gets the one closest to the question. */
async function relatedPage(
  source: PageSource,
  question: string,
  shown: string,
  read: readonly string[],
  signal: AbortSignal,
): Promise<Page | undefined> {
  const isUnread = (title: string) => !read.includes(title);
  const summary = shown.slice(shown.lastIndexOf("\n") + 1);
  let title = (await source.mentioned?.(`${question}\n${summary}`, question))?.find(isUnread);
  if (title === undefined && read.length === 1) {
    const found = await source.search(titleOf(question.slice(0, LONGEST_QUERY)), signal);
    title = ("page" in found ? [found.page.title] : found.similar).find(isUnread);
  }
  const found = title === undefined ? undefined : await source.search(title, signal);
  return found && "page" in found ? found.page : undefined;
}

/** Given what has been `read`, a search that misses opens the closest other page, so that asking again gets further. */
async function search(
  source: PageSource,
  place: WikiState,
  query: string,
  signal: AbortSignal,
  read?: readonly string[],
): Promise<Turn<WikiState>> {
  const found = await source.search(query, signal);
  if ("page" in found) return { state: { title: found.page.title }, observation: summaryOf(found.page) };
  const observation = notFound(query, found.similar);
  const closest = read && found.similar.slice(0, CLOSE_ENOUGH).find((title) => !read.includes(title));
  const opened = closest && (await search(source, place, closest, signal));
  if (!opened || opened.fault) return { state: place, observation, fault: "nothing" };
  return { ...opened, observation: `${observation}\nOpened ${closest}: ${opened.observation}` };
}

async function lookup(
  source: PageSource,
  place: WikiState,
  keyword: string,
  signal: AbortSignal,
): Promise<Turn<WikiState>> {
  const { title } = place;
  if (title === undefined)
    return { state: place, observation: `${NO_MORE} Search for a page first.`, fault: "nothing" };
  const found = await source.search(title, signal);
  const cursor = keyword === place.keyword ? (place.cursor ?? 0) : 0;
  const result = "page" in found ? resultsFor(found.page, keyword)[cursor] : undefined;
  if (result === undefined) return { state: { title, keyword, cursor }, observation: NO_MORE, fault: "nothing" };
  return { state: { title, keyword, cursor: cursor + 1 }, observation: result };
}

function grammarOf({ title }: WikiState, labels: EpisodeRules["labels"]): string {
  const verbs = title === undefined ? '"search["' : '("search[" | "lookup[")';
  const answer = labels ? `(${labels.map((label) => JSON.stringify(label)).join(" | ")})` : "phrase";
  return [
    `action ::= ${verbs} phrase "]" | "finish[" ${answer} "]"`,
    String.raw`phrase ::= [^\[\]\n ] [^\[\]\n]{0,150}`,
  ].join("\n");
}
