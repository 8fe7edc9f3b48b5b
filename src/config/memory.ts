import { appendFile, mkdir, readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { CoppiceError, messageOf } from "../core/errors.ts";
import { canonical } from "../core/json.ts";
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
  const { failures } = await read(path);
  return {
    recall: async (question) =>
      tfIdf(failures, (failure) => failure.question)(question, RECALLED).map(({ item }) => item),
    async remember(found) {
      const now = await read(path);
      const known = new Set(now.failures.map(canonical));
      const lines = found.map(canonical).filter((line) => !known.has(line));
      if (lines.length === 0) return;
      await mkdir(dirname(path), { recursive: true });
      await appendFile(path, `${now.endsMidLine ? "\n" : ""}${lines.join("\n")}\n`, { mode: 0o600 });
    },
  };
}

async function read(path: string): Promise<{ failures: Failure[]; endsMidLine: boolean }> {
  const text = await readFile(path, "utf8").catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return "";
    throw new CoppiceError("input", `Could not read the memory ${path}: ${messageOf(error)}`, { cause: error });
  });
  const failures = text.split("\n").flatMap((line, i) => {
    try {
      return line.trim() ? [failureSchema.parse(JSON.parse(line))] : [];
    } catch {
      const advice = "Remove that line, or name another file for the memory.";
      throw new CoppiceError("input", `Line ${i + 1} of ${path} is not a remembered failure. ${advice}`);
    }
  });
  return { failures, endsMidLine: text !== "" && !text.endsWith("\n") };
}
