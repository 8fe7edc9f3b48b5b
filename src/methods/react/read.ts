import { withoutTokens } from "../../answers/reading/reply.ts";
import { closingBracket } from "../../answers/tool-calls/written-calls.ts";
import type { Move } from "../../core/environment.ts";
import type { Episode, History } from "./episode.ts";

const LABELS = "thought|think|action input|action|input|arguments|observation|result|final answer|answer";
/** A label at the start of a line, under any numbering, bullet or emphasis. */
const LABEL = new RegExp(String.raw`^[ \t>#*_-]{0,8}(${LABELS})(?: \d{1,3})?[*_ ]{0,3}[:：](?:\*\*|__)?[ \t]*`, "gim");
/** An action that follows its thought on the same line. */
const RUN_ON = /^([^\n]{0,2000}?[.!?]) (?=Action(?: \d{1,3})?: )/;
const BRACKETED = /^[\w.-]{1,64}\[[^\n]*\]$/;
/** A call, as far as the bracket that opens its input. */
const OPENING = /^[`*> ]{0,8}[\w.-]{0,64} ?[[({]/;
/** The labels that begin another step. Any other, such as "Result:", can be a line of an answer or an input. */
const NEXT_STEP = ["thought", "think", "observation"];

interface Section {
  readonly label: string;
  readonly text: string;
  /** The label and the text, as they were written. */
  readonly written: readonly [label: string, text: string];
}

/**
 * Reads the first action or answer of a reply, and the thought before it. All that follows is thrown away, since the
 * model can only have invented it. Text with neither is a thought.
 */
export function readMove(written: string): Move {
  const reply = withoutTokens(written);
  const sections = sectionsOf(reply);
  const at = sections.findIndex(({ label }) => ["action", "final answer", "answer", "observation"].includes(label));
  const thought = joined(at < 0 ? sections : sections.slice(0, at));
  const lead = thought ? { thought } : {};
  const rest = at < 0 ? [] : sections.slice(at);
  const [invocation, next] = rest;
  if (!invocation || invocation.label === "observation") return withBareAction(thought);
  if (invocation.label !== "action") return { ...lead, final: `Answer: ${textUntil(rest, NEXT_STEP)}` };
  if (OPENING.test(invocation.text)) return { ...lead, action: actionIn(textUntil(rest, [...NEXT_STEP, "action"])) };
  const hasInput = next && ["action input", "input", "arguments"].includes(next.label);
  const action = hasInput ? `${actionIn(invocation.text)}[${unfenced(next.text)}]` : actionIn(invocation.text);
  return { ...lead, action };
}

/** Whether the action or answer of a reply that was cut short runs up to the cut, so that it may be half of one. */
export function isHalfWritten(reply: string): boolean {
  const { action, final } = readMove(reply);
  return final !== undefined || action !== readMove(reply.slice(0, reply.lastIndexOf("\n") + 1)).action;
}

/** A person's text is a thought, unless it names an action or an answer, or stands where only an action can. */
export function readEdit({ thoughts }: Episode, history: History, text: string): Move {
  if (!text.trim()) throw new Error("It is empty.");
  const move = readMove(text);
  const wantsAction = thoughts === "none" || history.thought !== undefined;
  const acts = move.action !== undefined || move.final !== undefined;
  if (!acts && !move.thought) throw new Error("It holds no thought and no action.");
  return wantsAction ? { ...(acts ? move : { action: actionIn(text) }), thought: history.thought } : move;
}

/** `readMove` stops at the first action, which would silently drop the rest of what a person wrote. */
export function checkOneMove(text: string): void {
  const sections = sectionsOf(text);
  if (sections.some(({ label }) => label === "observation")) {
    throw new Error("It holds an observation, which only a tool can give. Leave that out.");
  }
  const { action, final } = readMove(text);
  const at = sections.findIndex(({ label }) => label === "action" || label.endsWith("answer"));
  const later = at < 0 ? [] : sections.slice(at + 1).map(({ label }) => label);
  const goesOn = later.some((label) => NEXT_STEP.includes(label) || (!final && /^action$|answer$/.test(label)));
  const bare = text.split("\n").some((line) => BRACKETED.test(line.trim()) && action?.includes(line.trim()) === false);
  if (goesOn || bare)
    throw new Error("It holds more than one step. Write one thought, with one action or answer at most.");
}

export function startsWithThought(reply: string): boolean {
  const [first] = sectionsOf(reply).filter(({ label, text }) => label || text);
  return first?.label === "thought" || first?.label === "think" || /^\s*think\[/i.test(reply);
}

/** The first line, or up to the one that closes a call's input, without the marks that models put around it. */
export function actionIn(text: string): string {
  const whole = unfenced(text);
  const end = whole.indexOf("\n", endOfInput(whole));
  const action = (end < 0 ? whole : whole.slice(0, end)).trim().replace(/^[`*>]+ ?/, "");
  return action.replace(/[`*]{0,3}\.?$/, "");
}

/** Where the bracket that opens a call's input is closed, or 0. */
function endOfInput(call: string): number {
  const opening = OPENING.exec(call);
  return opening ? Math.max(0, closingBracket(call, opening[0].length - 1)) : 0;
}

function sectionsOf(reply: string): Section[] {
  const text = /^\W{0,8}(?:final )?answer\b/i.test(reply) ? reply : reply.replace(RUN_ON, "$1\n");
  const labels = [...text.matchAll(LABEL)];
  const labelled = labels.map(({ 0: head, 1: label = "", index }, i) =>
    section(label.toLowerCase(), head, text.slice(index + head.length, labels[i + 1]?.index)),
  );
  return [section("", "", text.slice(0, labels[0]?.index)), ...labelled];
}

function section(label: string, head: string, body: string): Section {
  return { label, text: body.trim(), written: [head, body] };
}

/** All that follows the first section's label, up to the next of these labels. */
function textUntil(sections: readonly Section[], labels: readonly string[]): string {
  const end = sections.findIndex(({ label }, i) => i > 0 && labels.includes(label));
  const [, ...pieces] = sections.slice(0, end < 0 ? undefined : end).flatMap(({ written }) => written);
  return pieces.join("").trim();
}

function joined(sections: readonly Section[]): string {
  const texts = sections.map(({ text }) => text);
  return texts.filter(Boolean).join("\n");
}

/** Models leave the label off a last line that is plainly an action. */
function withBareAction(text: string): Move {
  const lines = text.split("\n");
  const last = lines.at(-1)?.trim() ?? "";
  if (/^think\[/i.test(last)) return { thought: last.replace(/^think\[|\]$/gi, "") };
  if (!BRACKETED.test(last)) return { thought: text };
  const thought = lines.slice(0, -1).join("\n").trim();
  return { ...(thought && { thought }), action: last };
}

function unfenced(text: string): string {
  const trimmed = text.trim();
  if (!trimmed.startsWith("```")) return trimmed;
  return (trimmed.replace(/^```(?:\w*\r?\n)?/, "").split("```", 1)[0] ?? "").trim();
}
