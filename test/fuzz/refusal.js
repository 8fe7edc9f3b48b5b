import { CoppiceError } from "../../src/core/errors.ts";

/** What `parse` gives, or undefined if it refuses its input. Any other error fails the test. */
export async function unlessRefused(parse) {
  try {
    return await parse();
  } catch (error) {
    if (error instanceof CoppiceError && error.code === "input") return undefined;
    throw error;
  }
}
