import { CoppiceError, messageOf } from "../core/errors.ts";

const ELSEWHERE = "choose another folder with --store";

/** SQLite's primary result codes. libsql has no name for some extended ones, so they are told by number. */
const SQLITE_CODES: Readonly<Record<number, string>> = {
  3: "SQLITE_PERM",
  5: "SQLITE_BUSY",
  8: "SQLITE_READONLY",
  10: "SQLITE_IOERR",
  11: "SQLITE_CORRUPT",
  13: "SQLITE_FULL",
  14: "SQLITE_CANTOPEN",
  26: "SQLITE_NOTADB",
};
const SQLITE_READONLY_ROLLBACK = 776;

const rawCodeOf = (error: unknown): number =>
  error instanceof Error && "rawCode" in error ? Number(error.rawCode) : 0;

function codeOf(error: unknown): string {
  return SQLITE_CODES[rawCodeOf(error) & 0xff] ?? (error instanceof Error && "code" in error ? String(error.code) : "");
}

export const hasCode = (error: unknown, code: string): boolean => codeOf(error) === code;

export const isBusy = (error: unknown): boolean => hasCode(error, "SQLITE_BUSY");

export const needsRollback = (error: unknown): boolean => rawCodeOf(error) === SQLITE_READONLY_ROLLBACK;

/** Damage that SQLite finds in its pages, or that we find in the JSON inside them. */
export function isDamage(error: unknown): boolean {
  return (
    error instanceof SyntaxError ||
    /^SQLITE_(CORRUPT|NOTADB)|^ERR_ENCODING/.test(codeOf(error)) ||
    messageOf(error) === "malformed JSON"
  );
}

export function notOurs(file: string): CoppiceError {
  return new CoppiceError("store", `${file} is not a Coppice store. It was left as it is. Move it, or ${ELSEWHERE}.`);
}

export function tooNew(file: string, found: number, known: number): CoppiceError {
  return new CoppiceError(
    "store",
    `The store ${file} is from a newer version of Coppice (format ${found}; this version reads up to ${known}). ` +
      `It was left as it is. Upgrade Coppice, or ${ELSEWHERE}.`,
  );
}

/** Says what a failure of SQLite or of the file system means for the user. */
export function storeError(file: string, cause: unknown): CoppiceError {
  if (cause instanceof CoppiceError) return cause;
  return new CoppiceError("store", `The store ${file} ${explain(cause)}`, { cause });
}

function explain(error: unknown): string {
  const code = codeOf(error);
  const detail = `(${messageOf(error)})`;
  if (isDamage(error)) {
    // A parser's message quotes the stored text, which does not belong in a log.
    const found = code.startsWith("SQLITE") ? ` ${detail}` : "";
    return `is corrupt${found}. It was left as it is. Restore it from a backup, move it away, or ${ELSEWHERE}.`;
  }
  if (/^SQLITE_(FULL|IOERR)|^(ENOSPC|EDQUOT|EFBIG)$/.test(code)) {
    return `cannot be written: the disk is full or failing ${detail}. What was stored is kept. Free some space, then resume.`;
  }
  if (/^SQLITE_(READONLY|CANTOPEN|PERM)|^(EACCES|EPERM|EROFS)$/.test(code)) {
    return `is read-only or cannot be opened ${detail}. Check the permissions of its folder, or ${ELSEWHERE}.`;
  }
  if (isBusy(error)) return `is locked by another process. Try again once that has finished, or ${ELSEWHERE}.`;
  return `cannot be used ${detail}. Check the path, or ${ELSEWHERE}.`;
}

export function changedMeanwhile(): CoppiceError {
  return new CoppiceError("store", "The run was resumed or deleted while it was being read. Try again.");
}
