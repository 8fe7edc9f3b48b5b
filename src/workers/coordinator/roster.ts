import { CoppiceError } from "../../core/errors.ts";
import { plural } from "../../eval/format.ts";
import type { RemoteJob } from "../../eval/job/remote.ts";
import type { Presence } from "../protocol.ts";

/** Long enough for a worker that is already running to find the job. */
const GRACE_MS = 2000;

interface RosterOptions {
  readonly job: Pick<RemoteJob, "fail">;
  readonly stallMs: number;
  /** The queue's address. */
  readonly shown: string;
  readonly say: (message: string) => void;
}

/** Who is working on a job. It goes by whether a presence has changed, so that no two clocks have to agree. */
export function openRoster({ job, stallMs, shown, say }: RosterOptions) {
  const known = new Map<string, { readonly presence: Presence; readonly heardAt: number }>();
  const told = new Set<string>();
  let staffedAt = performance.now();
  let ableAt = performance.now();
  let announced: number | undefined;

  const present = () => [...known.values()].map(({ presence }) => presence);

  function hear(id: string, presence: Presence): void {
    if (known.get(id)?.presence.beat === presence.beat) return;
    known.set(id, { presence, heardAt: performance.now() });
    const { name, problem } = presence;
    const news = problem && `Worker ${name} ${problem.code ? "stopped" : "refuses the job"}. ${problem.message}`;
    if (!news || told.has(news)) return;
    told.add(news);
    say(news);
  }

  function announce(): void {
    const count = present().filter(({ slots }) => slots > 0).length;
    if (count > 0) staffedAt = performance.now();
    if (count === announced || (count === 0 && performance.now() - staffedAt < GRACE_MS)) return;
    announced = count;
    if (count > 0) say(`${plural(count, "worker")} on the job.`);
    else say(`No worker is on the job. Waiting for one. To start one: coppice worker --queue ${shown}`);
  }

  /** One worker's bad key leaves the rest to go on. When none is left, it ends the job as it would in one process. */
  function failIfAllHave(): void {
    const failed = present().find(({ problem }) => problem?.code);
    if (!failed || present().some(({ problem }) => !problem)) ableAt = performance.now();
    // A bad key can be refused before a sound worker has so much as seen the job.
    if (!failed?.problem?.code || performance.now() - ableAt < GRACE_MS) return;
    job.fail(
      new CoppiceError(failed.problem.code, `No worker can go on. On ${failed.name}: ${failed.problem.message}`),
    );
  }

  return {
    /** Takes in the presences that Redis has, and gives the ids of the workers that have gone since the last time. */
    update(presences: Readonly<Record<string, string>>): string[] {
      for (const [id, json] of Object.entries(presences)) hear(id, JSON.parse(json));
      const gone = [...known]
        .filter(([id, { heardAt }]) => !Object.hasOwn(presences, id) || performance.now() - heardAt > stallMs)
        .map(([id]) => id);
      for (const id of gone) known.delete(id);
      announce();
      failIfAllHave();
      return gone;
    },

    slots: (): number => present().reduce((sum, { slots }) => sum + slots, 0),
  };
}
