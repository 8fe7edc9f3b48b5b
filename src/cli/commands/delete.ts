import { CoppiceError } from "../../core/errors.ts";
import type { Flags } from "../flags.ts";
import { plural, printJson } from "../format.ts";
import { EXIT } from "../interrupt.ts";
import { withStore } from "../setup.ts";

export default async function deleteCommand(
  id: string | undefined,
  flags: Flags & { olderThan?: number },
): Promise<number> {
  const { olderThan = 0 } = flags;
  if ((id === undefined) === (flags.olderThan === undefined)) {
    throw new CoppiceError("input", "Give either a run's id or --older-than AGE, such as --older-than 30d.");
  }
  const deleted = await withStore(flags, (store) =>
    id === undefined
      ? store.deleteOlderThan(new Date(Date.now() - olderThan * 1000))
      : store.delete(store.get(id).runId),
  );
  if (flags.json) printJson({ deleted });
  else process.stdout.write(`Deleted ${plural(deleted, "run")}.\n`);
  return EXIT.done;
}
