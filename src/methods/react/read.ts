import type { Move } from "../../core/environment.ts";
import type { Scene, Story } from "./episode.ts";

const LABELS = "thought|think|action input|action|input|arguments|observation|result|final answer|answer";
/** A label at the start of a line, under any numbering, bullet or emphasis. */
const LABEL = new RegExp(String.raw`^[ \t>#*_-]{0,8}(${LABELS})(?: \d{1,3})?[*_ ]{0,3}:(?:\*\*|__)?[ \t]*`, "gim");
/** An action that follows its thought on the same line. */
const RUN_ON = /^([^\n]{0,2000}?[.!?]) (?=Action(?: \d{1,3})?: )/;
const BRACKETED = /^[\w.-]{1,64}\[[^\n]*\]$/;

interface Section {
  readonly label: string;
  readonly text: string;
}

/**
 * Reads the first action or answer of a reply, and the thought before it. All that follows is thrown away, since the
 * model can only have invented it. Text with neither is a thought.
 */
export function readMove(reply: string): Move {
  const sections = sectionsOf(reply);
  const at = sections.findIndex(({ label }) => ["action", "final answer", "answer", "observation"].includes(label));
  const thought = joined(at < 0 ? sections : sections.slice(0, at));
  const lead = thought ? { thought } : {};
  const [deed, next] = at < 0 ? [] : sections.slice(at);
  if (!deed || deed.label === "observation") return withBareAction(thought);
  if (deed.label !== "action") return { ...lead, final: `Answer: ${deed.text}` };
  const hasInput = next && ["action input", "input", "arguments"].includes(next.label);
  const action = hasInput ? `${actionIn(deed.text)}[${unfenced(next.text)}]` : actionIn(deed.text);
  return { ...lead, action };
}

/** A person's text is a thought, unless it names an action or an answer, or stands where only an action can. */
export function readEdit({ thoughts }: Scene, story: Story, text: string): Move {
  if (!text.trim()) throw new Error("It is empty.");
  const move = readMove(text);
  const wantsAction = thoughts === "none" || story.thought !== undefined;
  const acts = move.action !== undefined || move.final !== undefined;
  return wantsAction ? { ...(acts ? move : { action: actionIn(text) }), thought: story.thought } : move;
}

export function startsWithThought(reply: string): boolean {
  const [first] = sectionsOf(reply).filter(({ label, text }) => label || text);
  return first?.label === "thought" || first?.label === "think" || /^\s*think\[/i.test(reply);
}

/** The first line, or more where its brackets are still open, without the marks that models put around it. */
export function actionIn(text: string): string {
  const whole = unfenced(text);
  const [line = ""] = whole.split("\n", 1);
  const isOpen = /[[({]/.test(line) && !/[\])}]/.test(line);
  const action = (isOpen ? whole : line).trim().replace(/^[`*>]+ ?/, "");
  return action.replace(/[`*]{0,3}\.?$/, "");
}

function sectionsOf(reply: string): Section[] {
  const text = /^\W{0,8}(?:final )?answer\b/i.test(reply) ? reply : reply.replace(RUN_ON, "$1\n");
  const labels = [...text.matchAll(LABEL)];
  const labelled = labels.map((match, i) => ({
    label: (match[1] as string).toLowerCase(),
    text: text.slice(match.index + match[0].length, labels[i + 1]?.index).trim(),
  }));
  return [{ label: "", text: text.slice(0, labels[0]?.index).trim() }, ...labelled];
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
  return (trimmed.replace(/^```(?:\w*\n)?/, "").split("```", 1)[0] ?? "").trim();
}
