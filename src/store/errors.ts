import { CoppiceError, messageOf } from "../core/errors.ts";

const ELSEWHERE = "choose another folder with --store";

function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

export const isBusy = (error: unknown): boolean => codeOf(error).startsWith("SQLITE_BUSY");

export const hasCode = (error: unknown, code: string): boolean => codeOf(error) === code;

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
