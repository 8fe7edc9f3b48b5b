import type { Row as DataRow } from "../../data/types.ts";

/** How far work may run ahead of one slow row. Past either, results would pile up in memory. */
const AHEAD = { rows: 2000, characters: 32_000_000 };

/** Room also appears with no row ending, when a worker joins. */
const LOOK_AGAIN_MS = 500;
/** A row is late once it has taken this long, and this many times as long as any that has ended behind it. */
const LATE = { ms: 3000, times: 4 };

interface Pool<Row, Result> {
  work(row: Row): Promise<Result>;
  /** Gets each result in input order. */
  take(row: Row, result: Result): void;
  /** Gets the results that a late row holds up, ahead of their turn at `take`. Each `take` makes them due again. */
  takeEarly(row: Row, result: Result): void;
  /** Whether one more row may start beside these. With none under way, one always starts. */
  hasRoom(active: number): boolean;
  /** Hears of an error at once, so that the rows under way can be stopped. */
  onError(error: unknown): void;
}

type Sized = Pick<DataRow, "question" | "messages">;

function sizeOf({ question, messages = [] }: Sized): number {
  const parts = messages.flatMap(({ content }) => (typeof content === "string" ? [] : content));
  return parts.reduce((sum, part) => sum + (part.type === "image" ? part.url.length : 0), question.length);
}

/** Works on a stream of rows in parallel. It returns when nothing is under way, and never throws. */
export async function inOrder<Row extends Sized, Result>(
  rows: AsyncIterable<Row> | Iterable<Row>,
  { work, take, takeEarly, hasRoom, onError }: Pool<Row, Result>,
): Promise<void> {
  const queue: { row: Row; began: number; ended?: { result: Result; ms: number } }[] = [];
  const takenEarly = new Set<Row>();
  let active = 0;
  let characters = 0;
  let broken = false;
  let wake = (): void => {};
  const oneEnds = () =>
    new Promise<void>((resolve) => {
      wake = resolve;
    });
  const fail = (error: unknown): void => {
    broken = true;
    onError(error);
  };

  async function start(row: Row): Promise<void> {
    const place: (typeof queue)[number] = { row, began: performance.now() };
    queue.push(place);
    active++;
    characters += sizeOf(row);
    try {
      place.ended = { result: await work(row), ms: performance.now() - place.began };
      for (let first = queue[0]; first?.ended && !broken; first = queue[0]) {
        queue.shift();
        characters -= sizeOf(first.row);
        takenEarly.clear();
        take(first.row, first.ended.result);
      }
    } catch (error) {
      fail(error);
    }
    active--;
    wake();
  }

  const isFull = () => !hasRoom(active) || queue.length >= active + AHEAD.rows || characters >= AHEAD.characters;
  const looking = setInterval(() => {
    wake();
    const waited = performance.now() - (queue[0]?.began ?? Infinity);
    if (broken || queue.some(({ ended }) => waited < Math.max(LATE.ms, LATE.times * (ended?.ms ?? 0)))) return;
    try {
      for (const { row, ended } of queue) {
        if (!ended || takenEarly.has(row)) continue;
        takenEarly.add(row);
        takeEarly(row, ended.result);
      }
    } catch (error) {
      fail(error);
    }
  }, LOOK_AGAIN_MS).unref();
  try {
    for await (const row of rows) {
      while (active > 0 && isFull()) await oneEnds();
      if (broken) break;
      void start(row);
    }
  } catch (error) {
    fail(error);
  }
  while (active > 0) await oneEnds();
  clearInterval(looking);
}
