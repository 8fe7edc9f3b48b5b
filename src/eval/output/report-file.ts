import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import type { Report } from "../report.ts";
import { badOutput, checkOutput } from "./paths.ts";

const SIGNATURE = "<!-- A Coppice evaluation report -->";

/** Checks the path of an HTML report before anything is spent, and gives the function that writes it. */
export async function reportFile(path: string, input: string | undefined): Promise<(report: Report) => void> {
  if (!/\.html?$/i.test(path)) throw badOutput("--report", path, "the name must end in .html.");
  if (checkOutput("--report", path, input) && !readFileSync(path).includes(SIGNATURE)) {
    throw badOutput("--report", path, "the file exists, and is not an earlier report. Delete it, or name another.");
  }
  const { renderHtml } = await import("../html/page.ts");
  return (report) => {
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, `${renderHtml(report)}${SIGNATURE}\n`);
    } catch (error) {
      throw new CoppiceError("store", `Could not write ${path}: ${messageOf(error)}`, { cause: error });
    }
  };
}
