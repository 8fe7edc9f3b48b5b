import { canonical } from "../../core/json.ts";
import type { Example } from "../../core/task.ts";
import { termsOf } from "../../files/terms.ts";
import type { Encoding } from "../../models/local/encoder.ts";
import { type Point, ridgeWeights, textSpace } from "./similarity.ts";

/** A labelled row, or with no `example` the name of a label, which stands for it where its rows are few. */
interface Entry {
  readonly example?: Example;
  readonly answer: string;
  /** Equal for duplicates. */
  readonly key?: string;
  readonly point: Point;
}

/** How much of a long text is compared. */
const CHARACTERS = 2000;
const NEIGHBOURS = 64;
const CALIBRATING_ROWS = 300;
/** The lowest keeps a few rows that happen to be easy from making every answer look certain. */
const TEMPERATURES = Array.from({ length: 24 }, (_, i) => 0.06 * 1.2 ** i);

/** Questions are duplicates when they differ only in case, spacing and punctuation. */
export function duplicateKey(question: string): string {
  return termsOf(question).join("") || question.trim();
}

/** Indexes labelled rows. With `labels`, every row's answer is one of them. With `encoding`, meaning counts too. */
export async function indexExamples(examples: readonly Example[], labels: readonly string[] = [], encoding?: Encoding) {
  const names = labels.map((label) => label.replaceAll(/(?<=\p{Ll})(?=\p{Lu})|[_-]/gu, " "));
  const texts = [...examples.map(({ question }) => question.slice(0, CHARACTERS)), ...names];
  const encode = encoding && (await import("../../models/local/encoder.ts")).encode;
  const vectors = encoding && (await encode?.(texts, encoding));
  const space = textSpace(texts);
  const points = texts.map((text, i) => space.pointOf(text, vectors?.[i]));
  const entries = points.map((point, i): Entry => {
    const example = examples[i];
    if (!example) return { point, answer: labels[i - examples.length] ?? "" };
    const { question, answer } = example;
    return { point, example, key: duplicateKey(question), answer: labels.length ? String(answer) : canonical(answer) };
  });

  /** Nearest first, and never a row with one of the question's own keys. */
  function nearestTo(point: Point, keys: readonly Entry["key"][], count: number) {
    const best: (Entry & { similarity: number })[] = [];
    for (const [i, similarity] of space.similarities(point, points).entries()) {
      const entry = entries[i] as Entry;
      if (similarity <= (best[count - 1]?.similarity ?? -1) || keys.includes(entry.key)) continue;
      best.splice(best.findLastIndex((other) => other.similarity >= similarity) + 1, 0, { ...entry, similarity });
      if (best.length > count) best.pop();
    }
    return best;
  }

  function scoresOf(nearest: ReturnType<typeof nearestTo>): number[] {
    const near = nearest.slice(0, NEIGHBOURS);
    const theirs = near.map(({ point }) => point);
    const among = theirs.map((point, i) => space.similarities(point, theirs.slice(0, i + 1)));
    const weights = ridgeWeights(
      among,
      near.map(({ similarity }) => similarity),
    );
    const sums = new Map<string, number>();
    for (const [i, { answer }] of near.entries()) sums.set(answer, (sums.get(answer) ?? 0) + (weights[i] ?? 0));
    // Scaled, so that a question far from every row still leans to the labels of the least far.
    const scale = Math.sqrt(Math.max(near[0]?.similarity ?? 0, 0.01));
    return labels.map((label) => (sums.get(label) ?? 0) / scale);
  }

  /** How far the scores can be believed differs by task, so each of some rows is answered from all the others. */
  function calibrate(): number {
    const step = Math.ceil(examples.length / CALIBRATING_ROWS);
    const tried = entries
      .filter(({ example }, i) => example && i % step === 0)
      .map(({ point, key, answer }) => ({
        scores: scoresOf(nearestTo(point, [key], NEIGHBOURS)),
        right: labels.indexOf(answer),
      }));
    const losses = TEMPERATURES.map((temperature) =>
      tried.reduce((sum, { scores, right }) => sum - Math.log(softmax(scores, temperature)[right] ?? 1), 0),
    );
    return TEMPERATURES[losses.lastIndexOf(Math.min(...losses))] ?? 1;
  }
  let temperature: number | undefined;

  /** A row that is a conversation was indexed by all its turns, which are `whole`. */
  return async (question: string, shots: number, asking: Encoding, whole = question) => {
    const text = question.slice(0, CHARACTERS);
    const [vector] = (await encode?.([text], { ...asking, keep: false })) ?? [];
    const nearest = nearestTo(
      space.pointOf(text, vector),
      [...new Set([question, whole])].map(duplicateKey),
      NEIGHBOURS + shots,
    );
    function probabilities(): Record<string, number> {
      temperature ??= calibrate();
      const shares = softmax(scoresOf(nearest), temperature);
      return Object.fromEntries(labels.map((label, i) => [label, shares[i] ?? 0]));
    }
    return { examples: toShow(nearest, shots), probabilities };
  };
}

/** The nearest rows, of which at most half share an answer while others are at hand. The nearest of all comes last. */
function toShow(nearest: readonly Entry[], shots: number): Example[] {
  const rows = nearest.filter(({ example, key }, i) => example && nearest.findIndex((one) => one.key === key) === i);
  const isSurplus = ({ answer }: Entry, i: number) =>
    rows.slice(0, i).filter((other) => other.answer === answer).length >= shots / 2;
  const chosen = [...rows.filter((row, i) => !isSurplus(row, i)), ...rows.filter(isSurplus)].slice(0, shots);
  return rows.flatMap((row) => (chosen.includes(row) && row.example) || []).reverse();
}

function softmax(scores: readonly number[], temperature: number): number[] {
  const odds = scores.map((score) => Math.exp(score / temperature));
  const total = odds.reduce((sum, one) => sum + one, 0);
  return odds.map((one) => one / total);
}
