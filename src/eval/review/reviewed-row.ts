import { canonical } from "../../core/json.ts";
import type { Review } from "../../store/job-types.ts";
import type { BatchRow } from "../output/batch-columns.ts";

/** A batch's row under a person's review. What was measured of the model's answer does not pass to another. */
export function withReview<A>(row: BatchRow<A>, review: Review | undefined): BatchRow<A> {
  if (!review) return row;
  const settled = { ...row, status: "answered", reason: null, ...("accepted" in row && { accepted: true }) } as const;
  if (canonical(review.answer) === canonical(row.answer)) return { ...settled, reviewed: "confirmed" };
  const unmeasured = {
    unit: undefined,
    agreement: null,
    fieldAgreement: undefined,
    check: null,
    citations: undefined,
    ...("confidence" in row && { confidence: null }),
  };
  return { ...settled, ...unmeasured, answer: review.answer as A, reviewed: "corrected" };
}
