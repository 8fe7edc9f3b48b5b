import type { StoredRow } from "../../../store/job-types.ts";
import { asText, oneLine } from "../../text.ts";
import { Icon, type IconName } from "../icon.tsx";

const CELL_CHARACTERS = 200;

export const cellText = (value: unknown): string =>
  value === null || value === undefined ? "" : oneLine(asText(value), CELL_CHARACTERS);

/** 100% is never said of a share that is less. */
export const shareText = (share: number | null | undefined): string =>
  typeof share === "number" ? `${Math.min(Math.round(share * 100), share < 1 ? 99 : 100)}%` : "";

export const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

export const isCorrected = ({ review, answer }: StoredRow): boolean =>
  review !== undefined && !isSame(review.answer, answer);

function verdictOf(row: StoredRow): [text: string, tone: string, icon: IconName] {
  const { correct, review, status, doubtful, accepted } = row;
  if (correct !== undefined) return correct ? ["Right", "good", "done"] : ["Wrong", "bad", "failed"];
  if (review) return isCorrected(row) ? ["Corrected", "person", "edit"] : ["Confirmed", "person", "done"];
  if (status === "not-run") return ["Not run", "", "none"];
  if (status === "failed") return ["Failed", "bad", "failed"];
  if (doubtful) return ["To review", "warn", "warning"];
  // Only a tuned recipe accepts. Without one, nothing says that an answer is right.
  return accepted ? ["Accepted", "good", "done"] : ["Answered", "", "none"];
}

/** A row's grade, or else how far its answer can be trusted. */
export function Verdict({ row }: { row: StoredRow }) {
  const [text, tone, icon] = verdictOf(row);
  return (
    <span className={`tag verdict ${tone}`} title={row.reason ?? undefined}>
      <Icon name={icon} />
      {text}
    </span>
  );
}
