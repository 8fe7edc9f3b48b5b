import type { SubmitEvent } from "react";
import { plural } from "../../../eval/format.ts";
import type { BatchRequest, RecipeOffer, UploadView } from "../../jobs/api.ts";
import { useAction, useData } from "../hooks.ts";
import { useKept } from "../kept.ts";
import { Notice } from "../parts.tsx";
import { go } from "../route.ts";
import { get, post, putFile } from "../source.ts";
import { useDroppedFile } from "./drop.ts";
import { LimitFields, limitsIn } from "./limits.tsx";

const USUAL_DOLLARS = 1;

/** From a spreadsheet to a running batch. */
export function NewBatch() {
  const [upload, setUpload] = useKept<UploadView | undefined>("upload", undefined);
  const [columns, setColumns] = useKept<readonly string[] | undefined>("upload columns", undefined);
  const [recipe, setRecipe] = useKept("upload recipe", "");
  const [instructions, setInstructions] = useKept("upload instructions", "");
  const { data: recipes = [] } = useData<RecipeOffer[]>("batches/recipes");
  const reading = useAction();
  const starting = useAction();
  const chosen = columns ?? upload?.usual ?? [];

  const read = (load: () => Promise<UploadView | undefined>) =>
    reading.perform(async () => {
      setUpload(await load());
      setColumns(undefined);
    });
  const take = (file: File | undefined) =>
    file && read(() => putFile(`uploads?${new URLSearchParams({ name: file.name })}`, file));
  useDroppedFile(take);

  function start(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const how = recipe ? { recipe } : { instructions: instructions.trim() || undefined };
    const request: BatchRequest = { sheet: upload?.sheet, columns: chosen, ...how, ...limitsIn(event.currentTarget) };
    void starting.perform(async () => {
      const { runId } = await post<{ runId: string }>(`batches/${upload?.id}`, request);
      setUpload(undefined);
      go({ run: runId });
    });
  }

  return (
    <form className="new-batch" onSubmit={start}>
      <h1>Answer a file</h1>
      <label className={upload ? "drop filled" : "drop"}>
        <input type="file" aria-label="File" onChange={({ target }) => take(target.files?.[0])} />
        <b>{reading.busy ? "Reading…" : (upload?.name ?? "Drop a spreadsheet here, or choose one")}</b>
        <span className="muted">
          {upload ? `${plural(upload.total, "row")}. Drop or choose another` : "Excel, CSV, TSV, JSON Lines or Parquet"}
        </span>
      </label>
      {reading.error && <Notice tone="bad">{reading.error}</Notice>}
      {upload && (
        <>
          <div className="new-batch-step">
            <h2>Tick the columns that the model should read</h2>
            {upload.sheets.length > 1 && (
              <select
                aria-label="Sheet"
                value={upload.sheet}
                onChange={({ target }) =>
                  read(() => get(`uploads/${upload.id}?${new URLSearchParams({ sheet: target.value })}`))
                }
              >
                {upload.sheets.map((name) => (
                  <option key={name}>{name}</option>
                ))}
              </select>
            )}
          </div>
          <Preview upload={upload} chosen={chosen} onChoose={setColumns} />
          <div className="new-batch-how">
            <label>
              Recipe
              <select value={recipe} onChange={({ target }) => setRecipe(target.value)}>
                {recipes.map(({ file = "", summary }) => (
                  <option key={file} value={file}>
                    {file || "No recipe"}: {summary}
                  </option>
                ))}
              </select>
            </label>
            <LimitFields maxCost={USUAL_DOLLARS} />
          </div>
          {!recipe && (
            <label>
              Instructions (optional)
              <textarea
                rows={2}
                placeholder="What should the model say of each row? Leave it empty where the rows are questions."
                dir="auto"
                value={instructions}
                onChange={({ target }) => setInstructions(target.value)}
              />
            </label>
          )}
          {starting.error && (
            <Notice tone="bad">
              {starting.error}
              {starting.error.includes("--price") && " Or empty the field for money, and limit the calls."}
            </Notice>
          )}
          <div className="actions">
            <button type="submit" className="primary" aria-disabled={starting.busy}>
              {starting.busy ? "Starting…" : `Answer ${plural(upload.total, "row")}`}
            </button>
            <p className="muted">It stops at either limit, and can go on from there.</p>
          </div>
        </>
      )}
    </form>
  );
}

function Preview({
  upload,
  chosen,
  onChoose,
}: {
  upload: UploadView;
  chosen: readonly string[];
  onChoose: (columns: string[]) => void;
}) {
  const { columns, preview } = upload;
  const toggled = (name: string) => columns.filter((one) => chosen.includes(one) !== (one === name));
  const marked = (name: string) => (chosen.includes(name) ? "chosen" : undefined);
  return (
    <div className="preview">
      <table>
        <thead>
          <tr>
            {columns.map((name) => (
              <th key={name} className={marked(name)}>
                <label>
                  <input type="checkbox" checked={chosen.includes(name)} onChange={() => onChoose(toggled(name))} />
                  <bdi>{name}</bdi>
                </label>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {preview.map((cells, line) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a file's rows may be alike, and never move.
            <tr key={line}>
              {columns.map((name, at) => (
                <td key={name} className={marked(name)} dir="auto">
                  {cells[at]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
