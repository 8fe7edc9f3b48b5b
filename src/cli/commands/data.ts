import { CoppiceError } from "../../core/errors.ts";
import { cachedPath, isPulled, pullSet, setsNamed } from "../../data/pull.ts";
import { PUBLIC_SETS, type PublicSet } from "../../data/sets.ts";
import { EXIT } from "../interrupt.ts";

export default async function pullCommand(name: string | undefined, flags: { json?: boolean }): Promise<number> {
  if (name === undefined) {
    process.stdout.write(flags.json ? asJson(PUBLIC_SETS) : listing());
    return EXIT.done;
  }
  try {
    const sets = setsNamed(name);
    for (const set of sets) {
      const paths = await pullWithProgress(set);
      if (!flags.json) process.stdout.write(`${paths.join("\n")}\n`);
    }
    if (flags.json) process.stdout.write(asJson(sets));
    return EXIT.done;
  } catch (error) {
    if (!(error instanceof CoppiceError)) throw error;
    process.stderr.write(`${error.message}\n`);
    return error.code === "input" ? EXIT.badInput : EXIT.noAnswer;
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
    name: set.name,
    about: set.about,
    licence: set.licence,
    credit: set.credit,
    pulled: isPulled(set),
    files: set.files.map((file) => ({ url: file.url, sha256: file.sha256, path: cachedPath(set, file) })),
  }));
  return `${JSON.stringify(described, null, 2)}\n`;
}
