import { plural } from "../../eval/format.ts";
import type { SolveView } from "../api.ts";
import { useNow } from "./hooks.ts";
import { Icon } from "./icon.tsx";
import { timeText } from "./parts.tsx";

/** A wait this long is worth a word. */
const SLOW_MS = 5000;

const megabytes = (bytes: number): string => Math.round(bytes / 1e6).toLocaleString("en");

/** What a running run is waiting for: a download, a retry, or a model that has gone quiet. */
export function Activity({ run: { activity, spans, began } }: { run: SolveView }) {
  const now = useNow(true);
  const waiting = spans.filter(({ end }) => end === undefined);
  const lastReply = spans.reduce((latest, { end = 0, replied }) => (replied ? Math.max(latest, end) : latest), 0);
  const quietMs = waiting[0] ? now - began - Math.max(waiting[0].start, lastReply) : 0;
  if (!activity && quietMs < SLOW_MS) return null;

  const { stage, message = "", done, total } = activity ?? {};
  const isMeasured = done !== undefined && !!total && done < total;
  const quiet = `No reply for ${timeText(Math.max(1, Math.floor(quietMs / 1000)))}, with ${plural(waiting.length, "call")} under way.`;
  return (
    <div className={stage === "retry" || !stage ? "notice warn" : "notice busy"} role="status">
      <Icon name="running" />
      <div>
        {activity && `${message.replace(/\.$/, "")}${stage === "load" ? ", and waiting for its first reply" : ""}. `}
        {activity && stage === "retry" && now - activity.at >= SLOW_MS && (
          <span className="muted">({timeText(Math.floor((now - activity.at) / 1000))} ago) </span>
        )}
        {isMeasured && (
          <>
            <progress value={done} max={total} /> {megabytes(done)} of {megabytes(total)} MB
          </>
        )}
        {!isMeasured && quietMs >= SLOW_MS && quiet}
      </div>
    </div>
  );
}
