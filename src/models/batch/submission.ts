import { setTimeout as sleep } from "node:timers/promises";
import type { BatchKeeper, SubmittedBatch } from "../../core/batches.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { Backend } from "../remote/backend.ts";
import { Failure, quote } from "../remote/failure.ts";
import { type BatchApi, type Ended, type Line, lineId } from "./api.ts";

/** A batch is asked after at a tenth of the time that it has taken so far, within these bounds. */
const POLL_MS = { least: 100, most: 60_000 };
const OUTAGE_MS = 600_000;
/** A batch that was on its way may take this long to be listed. */
const LISTED_WITHIN_MS = 30_000;
/** By this age it has been listed, however slow its upload was. */
const SURELY_LISTED_MS = 3_600_000;
const PASSING = ["rate-limit", "transient", "unreachable", "malformed", "hopeless"];

/** Gets batches to a provider and back, none of them twice: each is on record before it is sent, under a name that finds it. */
export function openSubmissions(api: BatchApi, backend: Pick<Backend, "label" | "secrets">, keeper: BatchKeeper) {
  const { signal } = keeper;
  const rest = (since: number, least = POLL_MS.least) =>
    sleep(Math.min(POLL_MS.most, Math.max(least, (Date.now() - since) / 10)), undefined, { signal });

  /** Tries again for as long as a job waits out an outage. */
  async function patiently<T>(attempt: () => Promise<T>): Promise<T> {
    for (const since = Date.now(); ; ) {
      try {
        return await attempt();
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof Failure && PASSING.includes(error.kind))) throw error;
        const said = `The batch API of ${backend.label} is unavailable (${quote(error.message, backend.secrets())})`;
        if (Date.now() > since + OUTAGE_MS) throw new CoppiceError("model", `${said}. Resume when it is back.`);
        if (Date.now() > since + 5000) keeper.say(`${said}. Trying again.`);
        await rest(since, error.details.waitMs ?? 500);
      }
    }
  }

  /** Ends the job. As a line's own failure, this would have the line sent again. */
  function refused(error: unknown): never {
    if (!(error instanceof Failure)) throw error;
    const said = quote(error.message, backend.secrets());
    throw new CoppiceError(
      "auth",
      `${backend.label} would not show its batches (${said}). Check the key, then resume.`,
    );
  }

  async function waitFor(id: string, { label, at }: SubmittedBatch): Promise<Ended> {
    for (;;) {
      const ended = await patiently(() => api.poll(id, label, signal));
      if (ended) return ended;
      await rest(at);
    }
  }

  /** The provider's id for a batch that may or may not have reached it. */
  async function trace(batch: SubmittedBatch): Promise<string | undefined> {
    const others = new Set<string>();
    for (const since = Date.now(); ; await rest(since, 1000)) {
      const isLastLook = Date.now() > Math.min(since + LISTED_WITHIN_MS, batch.at + SURELY_LISTED_MS);
      for (const id of await patiently(() => api.find(batch, signal)).catch(refused)) {
        if (others.has(id)) continue;
        if (!api.isUnlabelled || (await waitFor(id, batch).catch(refused)).responses.has(lineId(batch.label, 0)))
          return id;
        others.add(id);
      }
      if (isLastLook) return undefined;
      keeper.say(`Making sure that a batch did not reach ${backend.label}, before sending it again.`);
    }
  }

  async function create(batch: SubmittedBatch, lines: readonly Line[]): Promise<string> {
    keeper.save(batch);
    try {
      return await api.create(batch.label, lines, signal);
    } catch (error) {
      if (!(error instanceof Failure) || signal.aborted) throw error;
      const { status = 500 } = error.details;
      const mayHaveArrived = error.kind !== "unreachable" && (status >= 500 || status === 408 || status === 409);
      const id = mayHaveArrived ? await trace(batch) : undefined;
      if (id !== undefined) return id;
      keeper.forget(batch.label);
      if (![404, 405].includes(status) || /model/i.test(error.message)) throw error;
      throw new CoppiceError("model", `${backend.label} has no batch API (HTTP ${status}). Leave out --tier batch.`);
    }
  }

  function follow(batch: SubmittedBatch, id: string): Promise<Ended> {
    keeper.save({ ...batch, id });
    const requests = batch.lines.length === 1 ? "1 request" : `${batch.lines.length} requests`;
    keeper.say(
      `Waiting for a batch of ${requests} to ${backend.label} (${quote(id, [])}). It can take up to 24 hours.`,
    );
    return waitFor(id, batch).catch((error) => {
      if (!(error instanceof Failure) || error.details.status !== 404) return refused(error);
      if (batch.wasMissing) return { responses: new Map() };
      keeper.save({ ...batch, id, wasMissing: true });
      const advice = "Resume with the key that sent it. If it is missing again, its requests are sent anew.";
      throw new CoppiceError("model", `${backend.label} knows no batch ${quote(id, [])}. ${advice}`);
    });
  }

  return {
    send: async (batch: SubmittedBatch, lines: readonly Line[]) =>
      follow(batch, await patiently(() => create(batch, lines))),

    /** For a batch that an earlier process sent, or was sending. */
    async resume(batch: SubmittedBatch): Promise<Ended> {
      const id = batch.id ?? (await trace(batch));
      return id === undefined ? { responses: new Map() } : follow(batch, id);
    },
  };
}
