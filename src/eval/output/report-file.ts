import { existsSync, readFileSync } from "node:fs";
import { digest } from "../../core/json.ts";
import type { Report } from "../report.ts";
import type { TuneReport } from "../tune/report.ts";
import { badOutput, checkOutput, keepCopy, realPath, writeError, writeWhole } from "./paths.ts";

const SIGNATURE = "<!-- A Coppice evaluation report -->";
const TUNE_SIGNATURE = "<!-- A Coppice tuning report -->";
const FACTS = /<!-- data (\w+), graded (\d+) -->\n$/;

type WriteReport = (report: Report, warn: (message: string) => void) => void;

/** Checks the path of an HTML report before anything is spent, and gives the function that writes it. */
export async function reportFile(path: string, input: string | undefined): Promise<WriteReport> {
  checkReportPath(path, input, SIGNATURE);
  const { renderHtml } = await import("../html/page.ts");
  return (report, warn) => {
    const data = digest(report.data.name);
    const graded = Math.min(...report.methods.map(({ n }) => n));
    try {
      const final = realPath(path);
      const earlier = existsSync(final) ? readFileSync(final, "utf8") : "";
      const [, earlierData = data, earlierGraded = earlier ? Infinity : 0] = FACTS.exec(earlier) ?? [];
      const isWhole = report.status === "finished" && graded === report.data.rows;
      if (!isWhole && graded < Number(earlierGraded)) {
        warn(`${path} is left as it was, because this evaluation graded fewer rows. Name another --report to see it.`);
        return;
      }
      if (earlierData !== data || graded < Number(earlierGraded)) {
        warn(`The earlier ${path} may report on rows that this evaluation lacks, so it is kept as ${keepCopy(final)}.`);
      }
      writeWhole(final, `${renderHtml(report)}${SIGNATURE}\n<!-- data ${data}, graded ${graded} -->\n`);
    } catch (error) {
      throw writeError(path, error);
    }
  };
}

/** The same for the report of `tune`. */
export async function tuneReportFile(path: string, input: string | undefined): Promise<(report: TuneReport) => void> {
  checkReportPath(path, input, TUNE_SIGNATURE);
  const { renderTuneHtml } = await import("../tune/html.ts");
  return (report) => {
    try {
      writeWhole(realPath(path), `${renderTuneHtml(report)}${TUNE_SIGNATURE}\n`);
    } catch (error) {
      throw writeError(path, error);
    }
  };
}

function checkReportPath(path: string, input: string | undefined, signature: string): void {
  if (!/\.html?$/i.test(path)) throw badOutput("--report", path, "the name must end in .html.");
  if (checkOutput("--report", path, input) && !readFileSync(path).includes(signature)) {
    throw badOutput("--report", path, "the file exists, and is not an earlier report. Delete it, or name another.");
  }
}
