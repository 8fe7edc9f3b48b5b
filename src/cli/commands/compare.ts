import type { ChangedRow, Changes } from "../../eval/compare/changes.ts";
import { changesBetween } from "../../eval/compare/index.ts";
import type { RunStore } from "../../store/index.ts";
import type { Flags } from "../flags.ts";
import { brief, printable, printJson, table } from "../format.ts";
import { EXIT } from "../interrupt.ts";
import { existingStore, setUpReading, warn } from "../setup.ts";

const ROWS_SHOWN = 50;

export default async function compareCommand(old: string, flags: Flags, now: string): Promise<number> {
  const setup = await setUpReading(flags);
  let store: RunStore | undefined;
  const open = () => {
    store ??= existingStore(setup);
    return store;
  };
  const changes = await changesBetween(old, now, open).finally(() => store?.close());
  for (const warning of changes.warnings) warn(warning);
  if (flags.json) printJson(changes);
  else process.stdout.write(`${printable(changesText(changes))}\n`);
  return changes.worse ? EXIT.noAnswer : EXIT.done;
}

function changesText({ methods }: Changes): string {
  const sections = methods.flatMap(({ old, new: now, verdict, fixed, broken }) => [
    `${verdict}\n${old === now ? `Under ${now}.` : `From ${old} to ${now}.`}`,
    ...rowsText("Broken", broken),
    ...rowsText("Fixed", fixed),
  ]);
  return sections.join("\n\n");
}

function rowsText(heading: string, rows: readonly ChangedRow[]): string[] {
  if (rows.length === 0) return [];
  const lines = rows.slice(0, ROWS_SHOWN).map(({ id, question, label, old, new: now }) => {
    const values = [label, old.answer, now.answer].map((value) => brief(value ?? "-", 24));
    return [brief(id, 12), ...values, brief(question, 50)];
  });
  const more = rows.length > ROWS_SHOWN ? `\nAnd ${rows.length - ROWS_SHOWN} more, which --json lists.` : "";
  return [table([[heading, "Label", "Old answer", "New answer", "Question"], ...lines]) + more];
}
