import { CoppiceError } from "../core/errors.ts";
import { cachedPath, isPulled, pullSet, setsNamed } from "../eval/data/pull.ts";
import { PUBLIC_SETS, type PublicSet } from "../eval/data/sets.ts";

/** `coppice data pull [NAME]`. Returns the exit code. */
export async function pullData(name: string | undefined, flags: { json?: boolean }): Promise<number> {
  if (name === undefined) {
    process.stdout.write(flags.json ? asJson(PUBLIC_SETS) : listing());
    return 0;
  }
  try {
    const sets = setsNamed(name);
    for (const set of sets) {
      const paths = await pullWithProgress(set);
      if (!flags.json) process.stdout.write(`${paths.join("\n")}\n`);
    }
    if (flags.json) process.stdout.write(asJson(sets));
    return 0;
  } catch (error) {
    if (!(error instanceof CoppiceError)) throw error;
    process.stderr.write(`${error.message}\n`);
    return error.code === "input" ? 2 : 1;
  }
}

async function pullWithProgress(set: PublicSet): Promise<string[]> {
  const { stderr } = process;
  const redraw = (text: string) => stderr.isTTY && stderr.write(`\r\x1b[K${text}`);
  const kilobytes = (bytes: number) => `${Math.ceil(bytes / 1000)} kB`;
  stderr.write(`Pulling ${set.name} (${set.credit}; licence: ${set.licence})\n`);
  try {
    return await pullSet(set, {
      onProgress: (done, total) => redraw(total ? `${kilobytes(done)} of ${kilobytes(total)}` : kilobytes(done)),
    });
  } finally {
    redraw("");
  }
}

function listing(): string {
  const width = Math.max(...PUBLIC_SETS.map(({ name }) => name.length)) + 2;
  const entries = PUBLIC_SETS.map(
    (set) =>
      `${set.name.padEnd(width)}${set.about}${isPulled(set) ? " (pulled)" : ""}\n` +
      `${" ".repeat(width)}${set.credit}. Licence: ${set.licence}\n`,
  );
  return `${entries.join("")}\nDownload one with: coppice data pull NAME\n`;
}

function asJson(sets: readonly PublicSet[]): string {
  const described = sets.map((set) => ({
    ...set,
    pulled: isPulled(set),
    files: set.files.map((file) => ({ ...file, path: cachedPath(set, file) })),
  }));
  return `${JSON.stringify(described, null, 2)}\n`;
}
