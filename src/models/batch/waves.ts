import type { BatchKeeper, LineOwner, SubmittedBatch } from "../../core/batches.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import { newRunId } from "../../core/run.ts";
import type { Backend, Call, HttpResponse, WireRequest } from "../remote/backend.ts";
import { createSlots } from "../remote/slots.ts";
import { type BatchApi, type Ended, lineId, responseOf } from "./api.ts";
import { openSubmissions } from "./submission.ts";

/** A wave is whole once no row has asked for anything for this many ticks. Time for which the process was blocked is one tick. */
const QUIET = { ticks: 6, ms: 50 };
const MOST_LINES = 10_000;
/** OpenAI limits the tokens that an account has in batches, and fails a batch that would pass that. */
const QUEUE_IS_FULL = "token_limit_exceeded";
const NEVER_RUN = responseOf(408, { error: { message: "the batch ended before this request was run" } });

interface Waiter {
  readonly request: WireRequest;
  readonly call: Call;
  readonly owner: LineOwner;
  readonly signal: AbortSignal;
  readonly resolve: (response: HttpResponse) => void;
  readonly reject: (error: unknown) => void;
}

/** Gathers the requests of a job's rows into batches. Each gets the response that it would have got alone. */
export function openWaves(api: BatchApi, backend: Backend, modelId: string, keeper: BatchKeeper) {
  const submissions = openSubmissions(api, backend, keeper);
  /** For batches that did not fit beside the others. */
  const oneAtATime = createSlots(1);
  const underWay = new Set<Promise<unknown>>();
  let gathered: Waiter[] = [];
  let ticker: NodeJS.Timeout | undefined;
  let quietTicks = 0;

  function flush(): void {
    const wave = gathered;
    clearInterval(ticker);
    [gathered, ticker] = [[], undefined];
    for (const waiters of batchesOf(wave, api.mostBytes)) {
      const sent = send(waiters);
      underWay.add(sent);
      sent
        .finally(() => underWay.delete(sent))
        .then((fitted) => (fitted ? undefined : sendWhenThereIsRoom(waiters)))
        .catch((error) => {
          for (const { reject } of waiters) reject(error);
        });
    }
  }

  /** Resolves to whether the provider had room for it. */
  async function send(all: readonly Waiter[], isLastTry = false): Promise<boolean> {
    const waiters = all.filter(({ signal }) => !signal.aborted);
    if (waiters.length === 0) return true;
    const batch = recordOf(modelId, waiters);
    const lines = waiters.map(({ request }, index) => ({ id: lineId(batch.label, index), request }));
    const ended = await submissions.send(batch, lines);
    if (ended.error) keeper.forget(batch.label);
    if (ended.error?.code === QUEUE_IS_FULL && !isLastTry) return false;
    for (const [index, waiter] of waiters.entries()) deliver(waiter, ended, lineId(batch.label, index));
    return true;
  }

  async function sendWhenThereIsRoom(waiters: readonly Waiter[]): Promise<void> {
    await oneAtATime.acquire(keeper.signal);
    try {
      await Promise.allSettled(underWay);
      for (let [from, size] = [0, waiters.length]; from < waiters.length; ) {
        if (await send(waiters.slice(from, from + size), size === 1)) from += size;
        else size = Math.ceil(size / 2);
      }
    } finally {
      oneAtATime.release();
    }
  }

  function deliver({ resolve, reject }: Waiter, { responses, wasCancelled, error }: Ended, id: string): void {
    const response = responses.get(id);
    if (response || !wasCancelled) resolve(response ?? (error ? responseOf(400, { error }) : NEVER_RUN));
    else reject(new CoppiceError("model", `A batch to ${backend.label} was cancelled there. Resume to send the rest.`));
  }

  return (line: Pick<Waiter, "request" | "call" | "owner" | "signal">): Promise<HttpResponse> =>
    new Promise((resolve, reject) => {
      line.signal.throwIfAborted();
      line.signal.addEventListener("abort", () => reject(line.signal.reason));
      gathered.push({ ...line, resolve, reject });
      quietTicks = 0;
      ticker ??= setInterval(() => ++quietTicks === QUIET.ticks && flush(), QUIET.ms);
    });
}

/** A batch is for one path, and of a limited size. */
function batchesOf(wave: readonly Waiter[], mostBytes: number): Waiter[][] {
  const batches: Waiter[][] = [];
  const open = new Map<string, { readonly waiters: Waiter[]; bytes: number }>();
  for (const waiter of wave) {
    const { path, body } = waiter.request;
    const bytes = Buffer.byteLength(JSON.stringify(body));
    let batch = open.get(path);
    if (!batch || batch.bytes + bytes > mostBytes || batch.waiters.length === MOST_LINES) {
      batch = { waiters: [], bytes: 0 };
      open.set(path, batch);
      batches.push(batch.waiters);
    }
    batch.waiters.push(waiter);
    batch.bytes += bytes;
  }
  return batches;
}

function recordOf(modelId: string, waiters: readonly Waiter[]): SubmittedBatch {
  const calls = new Map<string, number>();
  const lines = waiters.map(({ call, owner }) => {
    // A response is read by how it was asked for, and not by what was asked.
    const messages = [{ role: "user", content: "." }];
    const text = JSON.stringify({ ...call, cacheMarks: undefined, request: { ...call.request, messages } });
    if (!calls.has(text)) calls.set(text, calls.size);
    return { ...owner, call: calls.get(text) ?? 0 };
  });
  const label = `coppice-${newRunId()}`;
  return { label, modelId, at: Date.now(), calls: [...calls.keys()].map((text): Json => JSON.parse(text)), lines };
}
