import type { RunEvent } from "../core/events.ts";
import type { Usage, Vote } from "../core/result.ts";
import { brief, duration, spending } from "./format.ts";
import type { StatusLine } from "./status-line.ts";

/** A search makes thousands of thoughts. Past this many lines, the status line alone reports. */
const MOST_LINES = 60;

/** Shows one run as it goes: each sample's answer, the votes, and the spend. */
export function runProgress(line: StatusLine): (event: RunEvent) => void {
  const began = Date.now();
  const waiting = new Set<string>();
  let usage: Usage | undefined;
  let lines = 0;
  const note = (text: string): unknown => lines++ < MOST_LINES && line.say(text);
  const status = (): string => {
    const parts = [duration((Date.now() - began) / 1000), `${waiting.size} under way`, usage && spending(usage)];
    return parts.filter(Boolean).join(" | ");
  };

  return (event) => {
    switch (event.type) {
      case "run-started":
        return line.say(`Run ${event.runId}: ${event.header.method} on ${event.header.model}`);
      case "progress":
        line.progress(event.progress);
        if (event.progress.stage === "load") line.show(status);
        return;
      case "request":
        for (const key of event.keys) waiting.add(key);
        return line.show(status);
      case "reply":
        usage = event.usage;
        waiting.delete(event.key);
        return line.show(status);
      case "thought": {
        const { call, step, value } = event.thought;
        waiting.delete(call ?? "");
        if (call && value instanceof Object && "answer" in value && "reply" in value)
          note(`  ${step}: ${brief(value.answer, 70)}`);
        return;
      }
      case "dead-end": {
        const { call = "", step, cause, detail } = event.deadEnd;
        waiting.delete(call);
        return cause !== "stopped" && note(`  ${step}: ${cause}${detail ? ` (${brief(detail, 100)})` : ""}`);
      }
      case "votes":
        return note(`Votes: ${tally(event.votes)}`);
      case "warning":
        return line.say(`Warning: ${event.message}`);
    }
  };
}

export function tally(votes: readonly Vote[]): string {
  const shown = votes.slice(0, 5).map(({ answer, count }) => `${brief(answer, 30)} ×${count}`);
  return [...shown, ...(votes.length > 5 ? [`${votes.length - 5} more`] : [])].join(", ");
}
