import { diffWords } from "diff";
import { useMemo } from "react";

const PATIENCE_MS = 300;

/** The words that went, struck out, and the words that came, underlined. */
export function Changes({ before, after }: { before: string; after: string }) {
  const changes = useMemo(
    () =>
      diffWords(before, after, { timeout: PATIENCE_MS }) ?? [
        { value: before, removed: true, added: false },
        { value: after, removed: false, added: true },
      ],
    [before, after],
  );
  if (before === after) return <p className="muted">Nothing changed.</p>;
  return (
    <div className="verbatim changes" dir="auto">
      {changes.map(({ value, added, removed }, i) => {
        const Mark = added ? "ins" : removed ? "del" : "span";
        // biome-ignore lint/suspicious/noArrayIndexKey: the pieces have only their order to go by.
        return <Mark key={i}>{value}</Mark>;
      })}
    </div>
  );
}
