import { citationText } from "../core/knowledge.ts";
import { questionOf } from "../core/task.ts";
import type { Graph } from "../core/thought.ts";
import type { StoredSolve } from "../store/index.ts";
import type { Card, Line } from "../viewer/api.ts";
import { cardsOf } from "../viewer/cards.ts";
import { provisionalName, scoreText } from "../viewer/text.ts";
import { episodesOf } from "../viewer/transcript.ts";
import {
  brief,
  checkText,
  duration,
  likeliest,
  spending,
  storeFlag,
  table,
  textOfAnswer,
  verdictText,
} from "./format.ts";
import { callText, tally } from "./run-progress.ts";

const MOST_THOUGHTS = 200;
const OBSERVATION_CHARACTERS = 400;
const BY_A_PERSON = "[by a person] ";
const MARKS: Partial<Record<Card["standing"], string>> = {
  winning: "*",
  pruned: "-",
  outvoted: "-",
  failed: "x",
  waiting: "?",
};
const MEANINGS = [
  ["*", "leads to the answer"],
  ["-", "was pruned or outvoted"],
  ["x", "is a dead end"],
  ["?", "waits for approval"],
];

const short = (id: string): string => id.slice(0, 8);

/** A run for the terminal: its facts, an agent's transcript, and its thoughts under the ids that `edit` takes. */
export function runText(stored: StoredSolve, graph: Graph, store?: string): string {
  const { runId, summary } = stored;
  const episodes = episodesOf(graph);
  const told = new Set(episodes.flat().map(({ thought }) => thought));
  const cards = cardsOf(graph, summary?.thought).filter(({ kind }) => kind !== "fork" && kind !== "problem");
  const written = new Set([...graph.thoughts, ...graph.deadEnds].filter(({ call }) => call).map(({ id }) => id));
  const rest = cards.filter(({ id }) => !told.has(id));
  // What an agent's transcript leaves out is bookkeeping, unless a model wrote some of it.
  const isTold = episodes.length > 0 && !rest.some(({ id }) => written.has(id));
  const sections = [
    factsText(
      stored,
      cards.find(({ id }) => id === summary?.thought),
    ),
    ...episodes.map((lines, i) => transcriptText(lines, episodes.length > 1 ? `Episode ${i + 1}` : "Transcript")),
    !isTold && summary?.reply?.text && `The winning reply:\n${summary.reply.text}`,
    !isTold && thoughtsText(rest),
    written.size > 0 &&
      `To rewrite a thought and run on from it: coppice edit ${runId} THOUGHT TEXT${storeFlag(store)}`,
  ];
  return sections.filter(Boolean).join("\n\n");
}

function factsText({ runId, status, header, summary, usage }: StoredSolve, last: Card | undefined): string {
  const { edit } = header;
  const facts: (readonly [string, string | false | null | undefined])[] = [
    ["Run", runId],
    ["Edit of", edit && `run ${edit.runId}, thought ${short(edit.thought)}`],
    ["Status", summary ? `${status}: ${summary.reason}` : status],
    ["Method", `${header.method} on ${header.model}, task ${header.task}, seed ${header.seed}`],
    ["Question", brief(questionOf(header.problem), 600)],
    [
      (status !== "failed-check" && provisionalName(status)) || "Answer",
      summary && summary.answer !== null && textOfAnswer(summary.answer),
    ],
    ["Accepted", summary?.accepted !== undefined && verdictText(summary)],
    ["Check", summary?.check && checkText(summary.check)],
    ["Votes", summary?.votes && tally(summary.votes)],
    ...(last?.fields ?? []).map(({ name, votes }) => ["Field", `${brief(name, 60)}: ${tally(votes)}`] as const),
    ["Likeliest", summary?.probabilities && likeliest(summary.probabilities)],
    ...(summary?.citations ?? []).map((citation) => ["Source", citationText(citation)] as const),
    ["Evidence", summary?.ungrounded && !summary.citations && "none: no observation supports this answer"],
    ["Evidence", summary?.evidence?.map(({ action }) => brief(action, 50)).join(", ")],
    ...(summary?.pending ?? []).map((call) => ["Pending", `${short(call.id)}  ${callText(call)}`] as const),
    ["Reach", summary?.thought && `volume ${summary.volume}, latency ${summary.latency}`],
    ["Oracle", summary?.oracle && "a scorer that works out the true answer steered this run"],
    ["Spent", usage && `${spending(usage)}${summary ? `, ${duration(summary.seconds)}` : ""}`],
    ...(summary?.warnings ?? []).map((warning) => ["Warning", warning] as const),
  ];
  return table(facts.flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

/** Only what a model or a person wrote can be edited, so only that has an id. */
function transcriptText(lines: readonly Line[], heading: string): string {
  const rows = lines.map(({ thought, role, text, of, edited }, i) => {
    const isWritten = ["Thought", "Action", "Answer"].includes(role);
    const id = isWritten && thought !== lines[i - 1]?.thought ? short(thought) : "";
    const said = brief(text, isWritten ? text.length : OBSERVATION_CHARACTERS);
    return [id, role, `${edited ? BY_A_PERSON : ""}${of ? `${brief(of, 60)} → ` : ""}${said}`];
  });
  return `${heading}:\n${table(rows)}`;
}

function thoughtsText(cards: readonly Card[]): string {
  const rows = cards
    .slice(0, MOST_THOUGHTS)
    .map(({ id, standing, step, scores = [], edited, answer, gist, reason }) => [
      MARKS[standing] ?? "",
      short(id),
      step,
      scores.map(scoreText).join(", "),
      `${edited ? BY_A_PERSON : ""}${brief(answer ?? gist, 70)}${reason ? `  (${brief(reason, 100)})` : ""}`,
    ]);
  const more =
    cards.length > rows.length ? `\n… and ${cards.length - rows.length} more. --format json has them all.` : "";
  const listed = table([["", "THOUGHT", "STEP", "SCORE", "VALUE"], ...rows]);
  const key = MEANINGS.filter(([mark]) => rows.some((row) => row[0] === mark)).map((pair) => pair.join(" "));
  const unknown = cards.some(({ unrecorded }) => unrecorded)
    ? "\nThis run did not record which thoughts won its vote."
    : "";
  return `Thoughts${key.length > 0 ? ` (${key.join(", ")})` : ""}:\n${listed}${more}${unknown}`;
}
