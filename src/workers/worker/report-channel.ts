import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import type { Entry } from "../../core/journal.ts";
import { isUsable } from "../../eval/job/row-journal.ts";
import { roundKeys } from "../keys.ts";
import type { Report, Ticket, WorkerMessage } from "../protocol.ts";

const BEGIN = `
local holders, starts, journal = KEYS[1], KEYS[2], KEYS[3]
local ticket, attempt = ARGV[1], ARGV[2]
local holder = redis.call("HGET", holders, ticket)
if not holder or tonumber(holder) > tonumber(attempt) then return {} end
redis.call("HSET", holders, ticket, attempt)
return { redis.call("HINCRBY", starts, ticket, 1), redis.call("LRANGE", journal, 0, -1) }`;

const SEND = `
local holders, starts, journal, inbox = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local ticket, attempt, report, entries, news = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5]
if redis.call("HGET", holders, ticket) ~= attempt then return 0 end
local id = report ~= "" and redis.call("XADD", inbox, "*", "json", report) or ""
if entries ~= "" then redis.call("RPUSH", journal, entries) end
if news == "reply" then redis.call("HSET", starts, ticket, 1) end
if news == "end" then
  redis.call("HDEL", holders, ticket)
  redis.call("HDEL", starts, ticket)
  redis.call("UNLINK", journal)
end
return id`;

export interface ChannelAddress {
  readonly redis: Redis;
  readonly round: string;
  /** This worker's id. */
  readonly worker: string;
}

export type ReportChannel = NonNullable<Awaited<ReturnType<typeof openReportChannel>>>;

/** Opens an attempt's only way to write, unless the ticket is closed or a later attempt has it. */
export async function openReportChannel(
  { redis, round, worker }: ChannelAddress,
  { id, root }: Ticket,
  attempt: number,
) {
  const { holders, starts, journal, inbox } = roundKeys(round);
  const keys = [holders, starts, journal(id), inbox];
  const run = (script: string, ...rest: string[]) => redis.eval(script, keys.length, ...keys, id, attempt, ...rest);
  const [begun, batches = []] = (await run(BEGIN)) as [number?, string[]?];
  if (begun === undefined) return undefined;

  const fence = new AbortController();
  const fenced: AbortSignal = fence.signal;
  let notes: WorkerMessage[] = [];
  let reports = 0;
  let lastEntries = "0";

  return {
    /** Attempts that have begun, this one included, since one of them got a reply. */
    starts: begun,
    /** What earlier attempts journalled. */
    inherited: batches.flatMap((json): Entry[] => JSON.parse(json)),
    /** Fires when a write has been refused, because the trial is no longer this attempt's. */
    fenced,

    /** Keeps a note for the next report. */
    add: (note: WorkerMessage): void => void notes.push(note),

    /** Sends the notes that were kept, and then `last`. With nothing to send, it still learns of a fence. */
    async send(last?: WorkerMessage): Promise<void> {
      const sent = last ? [...notes, last] : notes;
      notes = [];
      const report: Report = { ticket: id, root, worker, attempt, number: ++reports, notes: sent };
      const entries = last?.type === "entries" ? last.entries : undefined;
      const news = last?.type === "end" ? "end" : entries?.some(isUsable) ? "reply" : "";
      const json = sent.length > 0 ? JSON.stringify(report) : "";
      const sentId = await run(SEND, json, entries ? JSON.stringify(entries) : "", news);
      if (sentId === 0) fence.abort();
      else if (entries) lastEntries = String(sentId);
    },

    /** Waits until the coordinator has stored the entries sent so far, which it shows by deleting their report. */
    async stored(signal: AbortSignal): Promise<void> {
      const sentId = lastEntries;
      for (let ms = 2; (await redis.xrange(inbox, sentId, sentId)).length > 0; ms = Math.min(2 * ms, 500)) {
        await sleep(ms, undefined, { signal });
      }
      // A report also goes when its round is erased.
      await this.send();
    },
  };
}
