import type { RunEvent } from "../core/events.ts";

/** A search makes thousands of thoughts. Past this many lines, only the count of calls is reported. */
const MOST_LINES = 60;
const CALLS_A_REPORT = 25;
const WIDTH = 80;

/** Tells a run in lines of text, for a client to show as reasoning. */
export function progressText(say: (text: string) => void): (event: RunEvent) => void {
  let lines = 0;
  let last: string | undefined;
  return (event) => {
    const isCount = event.type === "reply" && event.usage.calls % CALLS_A_REPORT === 0;
    const line = isCount ? `${event.usage.calls} calls so far.` : lines < MOST_LINES && lineOf(event);
    // A download reports the same words again and again.
    if (!line || (event.type === "progress" && line === last)) return;
    last = line;
    lines++;
    say(`${line}\n`);
  };
}

function lineOf(event: RunEvent): string | undefined {
  switch (event.type) {
    case "run-started":
      return `Running ${event.header.method} on ${event.header.model}.`;
    case "progress":
      return event.progress.message;
    case "thought": {
      const { call, step, value } = event.thought;
      return call && `${step}: ${preview(Object(value).answer ?? Object(value).steps?.at?.(-1) ?? value)}`;
    }
    case "dead-end":
      return event.deadEnd.cause === "stopped" ? undefined : `${event.deadEnd.step}: ${event.deadEnd.cause}`;
    case "votes":
      return `Votes: ${event.votes
        .slice(0, 5)
        .map(({ answer, count }) => `${preview(answer)} ×${count}`)
        .join(", ")}`;
    default:
      return undefined;
  }
}

function preview(value: unknown): string {
  const text = (typeof value === "string" ? value : (JSON.stringify(value) ?? ""))
    .slice(0, WIDTH * 10)
    .replace(/\s+/g, " ");
  return text.length > WIDTH ? `${text.slice(0, WIDTH).toWellFormed()}…` : text;
}
