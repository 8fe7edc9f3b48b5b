import { isMove, isObserved, type Move } from "../core/environment.ts";
import type { RunEvent } from "../core/events.ts";
import type { Model, Reply } from "../core/model.ts";
import type { Usage, Vote } from "../core/result.ts";
import type { Thought } from "../core/thought.ts";
import type { PendingCall } from "../core/tool.ts";
import { brief, duration, spending } from "./format.ts";
import type { StatusLine } from "./status-line.ts";

/** A search makes thousands of thoughts. Past this many lines, the status line alone reports. */
const MOST_LINES = 60;
/** Enough for the longest episode of one agent. */
const MOST_STEPS = 200;
const STEP_WIDTH = 160;

/** Shows one run as it goes: each sample's answer, an agent's steps, the votes, and the spend. */
export function runProgress(line: StatusLine, interactive = false): (event: RunEvent) => void {
  const began = Date.now();
  const waiting = new Set<string>();
  let usage: Usage | undefined;
  let lines = 0;
  const note = (text: string): unknown => lines++ < MOST_LINES && line.say(text);
  let steps = 0;
  const status = (): string => {
    const parts = [duration((Date.now() - began) / 1000), `${waiting.size} under way`, usage && spending(usage)];
    return parts.filter(Boolean).join(" | ");
  };

  function showStep(thought: Thought): void {
    const observation = isObserved(thought) && thought.value.observation;
    // A person has just read the move, and needs the whole observation to judge the next.
    if (interactive) return void (observation && line.say(`Observation: ${observation}`));
    const texts = isMove(thought) ? moveLines(thought.value) : observation ? [`Observation: ${observation}`] : [];
    if (texts.length === 0 || steps++ >= MOST_STEPS) return;
    for (const text of texts) line.say(`  ${brief(text, STEP_WIDTH)}${thought.edit ? " (a person's)" : ""}`);
  }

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
        const { call, edit, step, value } = event.thought;
        waiting.delete(call ?? "");
        showStep(event.thought);
        if ((call || edit) && value instanceof Object && "answer" in value && "reply" in value)
          note(`  ${step}: ${brief(value.answer, 70)}${edit ? " (a person's)" : ""}`);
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

/** The embedded model, with each reply in view while it is being written. */
export function withRepliesInView(model: Model, line: StatusLine): Model {
  if (!model.name.startsWith("local:")) return model;
  const writing = new Map<Promise<Reply> | undefined, () => string>();
  line.showBelow(() => [...writing.values()].map((text) => text()));
  return {
    ...model,
    sample(request, options) {
      const replies = model.sample(request, { ...options, onWriting: (i, text) => writing.set(replies[i], text) });
      for (const reply of replies) void Promise.allSettled([reply]).then(() => writing.delete(reply));
      return replies;
    },
  };
}

export function moveLines({ thought, action, calls = [], final }: Move): string[] {
  const actions = action === undefined ? calls.map((call) => `${call.name}[${call.arguments}]`) : [action];
  return [thought && `Thought: ${thought}`, ...actions.map((one) => `Action: ${one}`), final].flatMap(
    (text) => text || [],
  );
}

/** The input is never shortened, since a person approves all of it. */
export function callText({ tool, input, cutOff }: PendingCall): string {
  return `${tool} ${JSON.stringify(input)}${cutOff ? " (cut off before: it may have taken effect)" : ""}`;
}

export function tally(votes: readonly Vote[]): string {
  const shown = votes.slice(0, 5).map(({ answer, count }) => `${brief(answer, 30)} ×${count}`);
  return [...shown, ...(votes.length > 5 ? [`${votes.length - 5} more`] : [])].join(", ");
}
