import { CoppiceError, messageOf } from "../../core/errors.ts";
import { isTimeout } from "../../core/in-time.ts";
import { problem } from "../problem.ts";

/** How long a library may work on one document, or on one page of a PDF. */
export const LONGEST_READ_MS = 20_000;

export const PASSWORD = "it is protected by a password. Save a copy without one.";

/** Names the file, whatever a library threw. */
export function readFailure(place: string, error: unknown): CoppiceError {
  if (error instanceof CoppiceError) return error;
  if (isTimeout(error))
    return problem(place, `reading it takes over the limit of ${LONGEST_READ_MS / 1000} s. Split it.`);
  return problem(place, `the file is damaged, or too complex to read (${messageOf(error)}). Save it again.`);
}
