import { CoppiceError } from "../../core/errors.ts";
import { plural } from "../../eval/format.ts";
import type { RemoteJob } from "../../eval/job/remote.ts";
import type { WorkerStatus } from "../protocol.ts";

/** Long enough for a worker that is already running to find the job. */
const GRACE_MS = 2000;

interface RegistryOptions {
  readonly job: Pick<RemoteJob, "fail">;
  readonly stallMs: number;
  /** The queue's address. */
  readonly shown: string;
  readonly say: (message: string) => void;
}

/** Tracks a job's workers by whether their statuses change, so that no two clocks have to agree. */
export function openWorkerRegistry({ job, stallMs, shown, say }: RegistryOptions) {
  const known = new Map<string, { readonly status: WorkerStatus; readonly heardAt: number }>();
  const told = new Set<string>();
  let hadWorkerAt = performance.now();
  let hadSoundWorkerAt = performance.now();
  let announced: number | undefined;

  const present = () => [...known.values()].map(({ status }) => status);

  function hear(id: string, status: WorkerStatus): void {
    if (known.get(id)?.status.beat === status.beat) return;
    known.set(id, { status, heardAt: performance.now() });
    const { name, problem } = status;
    const news = problem && `Worker ${name} ${problem.code ? "stopped" : "refuses the job"}. ${problem.message}`;
    if (!news || told.has(news)) return;
    told.add(news);
    say(news);
  }

  function announce(): void {
    const count = present().filter(({ slots }) => slots > 0).length;
    if (count > 0) hadWorkerAt = performance.now();
    if (count === announced || (count === 0 && performance.now() - hadWorkerAt < GRACE_MS)) return;
    announced = count;
    if (count > 0) say(`${plural(count, "worker")} on the job.`);
    else say(`No worker is on the job. Waiting for one. To start one: coppice worker --queue ${shown}`);
  }

  /** One worker's bad key leaves the rest to go on. When none is left, it ends the job as it would in one process. */
  function failIfAllHave(): void {
    const failed = present().find(({ problem }) => problem?.code);
    if (!failed || present().some(({ problem }) => !problem)) hadSoundWorkerAt = performance.now();
    // A bad key can be refused before a sound worker has so much as seen the job.
    if (!failed?.problem?.code || performance.now() - hadSoundWorkerAt < GRACE_MS) return;
    job.fail(
      new CoppiceError(failed.problem.code, `No worker can go on. On ${failed.name}: ${failed.problem.message}`),
    );
  }

  return {
    /** Takes in the statuses that Redis has, and gives the ids of the workers that have gone since the last time. */
    update(workerStatuses: Readonly<Record<string, string>>): string[] {
      for (const [id, json] of Object.entries(workerStatuses)) hear(id, JSON.parse(json));
      const gone = [...known]
        .filter(([id, { heardAt }]) => !Object.hasOwn(workerStatuses, id) || performance.now() - heardAt > stallMs)
        .map(([id]) => id);
      for (const id of gone) known.delete(id);
      announce();
      failIfAllHave();
      return gone;
    },

    slots: (): number => present().reduce((sum, { slots }) => sum + slots, 0),
  };
}
