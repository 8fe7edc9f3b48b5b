import { canonical, groupBy } from "../../core/json.ts";
import { textOf } from "../../core/model.ts";
import { candidatesOf } from "../../eval/job/samples.ts";
import { fieldsOfAnswer } from "../../eval/review/typed-answer.ts";
import type { AnswerForm, StoredRow } from "../../store/job-types.ts";
import type { RunStore, StoredSolve } from "../../store/types.ts";
import type { Candidate, RowView } from "./api.ts";

/** One for each digit's key. */
const MOST_CANDIDATES = 9;
const LEAST_PROBABILITY = 0.005;

export function rowView(store: RunStore, form: AnswerForm, row: StoredRow): RowView {
  const run = row.runId === null ? undefined : (store.lookUp(row.runId) as StoredSolve | undefined);
  const messages = run?.header.problem.messages ?? [];
  const parts = messages.flatMap(({ content }) => (typeof content === "string" ? [] : content));
  const drawn = run ? drawnIn(store, run) : [];
  const own = drawn.find(({ answer }) => canonical(answer) === canonical(row.answer)) ?? { answer: row.answer };
  const unsaid = form.labels && form.labels.length <= MOST_CANDIDATES ? form.labels.map((answer) => ({ answer })) : [];
  const offered = [own, ...drawn, ...unsaid].filter(({ answer }) => answer !== null);
  return {
    ...row,
    turns: messages.length > 1 ? messages.map((one) => ({ role: one.role, text: textOf(one) })) : undefined,
    images: parts.flatMap((part) => (part.type === "image" && part.url.startsWith("data:image/") ? part.url : [])),
    candidates: [...groupBy(offered, ({ answer }) => canonical(answer)).values()]
      .flatMap((same) => same.slice(0, 1))
      .slice(0, MOST_CANDIDATES),
    form: fieldsOfAnswer(form, row.review?.answer ?? row.answer),
    fieldAgreement: run?.summary?.fieldAgreement,
    reply: run?.summary?.reply?.text || undefined,
  };
}

/** Every answer that a run came up with, the likeliest first. */
function drawnIn(store: RunStore, { runId, summary }: StoredSolve): Candidate[] {
  const { votes = [], probabilities = {}, agreement } = summary ?? {};
  const likely = Object.entries(probabilities)
    .filter(([, share]) => share >= LEAST_PROBABILITY)
    .map(([answer, share]) => ({ answer, share }))
    .sort((a, b) => b.share - a.share);
  if (votes.length === 0 && likely.length > 0) return likely;
  // Samples that gave no answer count toward agreement too, and are in no vote.
  const won = votes.find(({ answer }) => canonical(answer) === canonical(summary?.answer));
  const samples = won && agreement ? won.count / agreement : votes.reduce((sum, { count }) => sum + count, 0);
  const voted = votes.map(({ answer, count }) => ({ answer, share: count / samples }));
  // A cascade's votes are those of its last stage alone. An answer that a vote has counted is not offered again.
  const others = votes.length > 1 ? [] : candidatesOf(store.graph(runId));
  return [...voted, ...[...others, ...likely].map(({ answer }) => ({ answer }))];
}
