import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { hash } from "../core/json.ts";

/** Changes with the size or date of a file, or of any in a folder. */
export function versionOf(path: string): string {
  try {
    const names = statSync(path).isDirectory() ? readdirSync(path, { recursive: true, encoding: "utf8" }) : [""];
    const shown = names.filter((name) => !/(?:^|[\\/])\./.test(name)).sort();
    return hash(
      shown.flatMap((name) => {
        const entry = statSync(join(path, name));
        return entry.isFile() ? [name, entry.size, entry.mtimeMs] : [];
      }),
    );
  } catch {
    // The reader of the file reports the error later.
    return "unread";
  }
}
