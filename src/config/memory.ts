import { existsSync } from "node:fs";
import { appendFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { CoppiceError } from "../core/errors.ts";
import { canonical } from "../core/json.ts";
import { readText } from "../files/text.ts";
import { tfIdf } from "../files/tf-idf.ts";
import type { Failure, FailureMemory } from "../methods/correction/lessons.ts";

const RECALLED = 20;
const failureSchema = z.object({ question: z.string(), text: z.string(), cause: z.string() });

/** Failures in a file, one JSON object a line. A run recalls those from the questions nearest to its own. */
export async function openMemory(given: string): Promise<FailureMemory> {
  if (typeof given !== "string" || given === "") {
    throw new CoppiceError("input", 'memory is the path of a file, such as "failures.jsonl".');
  }
  const path = resolve(given);
  const { failures } = read(path);
  return {
    recall: async (question) =>
      tfIdf(failures, (failure) => failure.question)(question, RECALLED).map(({ item }) => item),
    async remember(found) {
      const now = read(path);
      const known = new Set(now.failures.map(canonical));
      const lines = found.map(canonical).filter((line) => !known.has(line));
      if (lines.length === 0) return;
      await mkdir(dirname(path), { recursive: true });
      // An editor may have saved it in an encoding that the new lines are not in.
      if (now.text && !(await readFile(path, "utf8")).startsWith(now.text)) await writeFile(path, now.text);
      await appendFile(path, `${now.text === "" || now.text.endsWith("\n") ? "" : "\n"}${lines.join("\n")}\n`, {
        mode: 0o600,
      });
    },
  };
}

function read(path: string): { failures: Failure[]; text: string } {
  const text = existsSync(path) ? readText(path) : "";
  const failures = text.split("\n").flatMap((line, i) => {
    try {
      return line.trim() ? [failureSchema.parse(JSON.parse(line))] : [];
    } catch {
      const advice = "Remove that line, or name another file for the memory.";
      throw new CoppiceError("input", `Line ${i + 1} of ${path} is not a remembered failure. ${advice}`);
    }
  });
  return { failures, text };
}
