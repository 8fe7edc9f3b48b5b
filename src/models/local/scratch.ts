import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Scratch {
  /** The path of a file in the folder, which is made when it is first needed. */
  file(name: string): string;
  remove(): void;
}

/** A temporary folder that does not outlive the process. */
export function scratchFolder(): Scratch {
  let folder: string | undefined;

  function remove(): void {
    if (folder) rmSync(folder, { recursive: true, force: true });
    process.off("exit", remove);
    folder = undefined;
  }

  function file(name: string): string {
    if (!folder) {
      folder = mkdtempSync(join(tmpdir(), "coppice-"));
      process.once("exit", remove);
    }
    return join(folder, name);
  }

  return { file, remove };
}
