import type { JobView } from "../../jobs/api.ts";
import { useAction } from "../hooks.ts";
import { fetchFile } from "../source.ts";
import { jobPath } from "./job-route.ts";

const FORMATS = { xlsx: "Excel", csv: "CSV", jsonl: "JSON Lines" };

export function Download({ job: { runId, question, status } }: { job: JobView }) {
  const { busy, error, perform } = useAction();

  async function save(format: string): Promise<void> {
    const href = URL.createObjectURL(await fetchFile(`${jobPath(runId)}/download?format=${format}`));
    const download = `${question.replace(/\.\w+(?: \(.*)?$/, "")}-answers.${format}`;
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(URL.revokeObjectURL, 60_000, href);
  }

  return (
    <div className="download">
      <span className="muted">{busy ? "Writing…" : status === "finished" ? "Download" : "Download so far"}</span>
      {Object.entries(FORMATS).map(([format, name]) => (
        <button key={format} type="button" aria-disabled={busy} onClick={() => perform(() => save(format))}>
          {name}
        </button>
      ))}
      {error && <p role="alert">{error}</p>}
    </div>
  );
}
