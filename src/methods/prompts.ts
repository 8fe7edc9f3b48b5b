import { type Message, textOf } from "../core/model.ts";
import type { Problem, Task } from "../core/task.ts";

/** The conversation with `text` added to its last user turn, or as a new turn where it ends otherwise. */
export function followedBy(messages: readonly Message[], text: string): Message[] {
  const last = messages.at(-1);
  if (last?.role !== "user") return [...messages, { role: "user", content: text }];
  const content =
    typeof last.content === "string"
      ? `${last.content}\n\n${text}`
      : [...last.content, { type: "text" as const, text }];
  return [...messages.slice(0, -1), { role: "user", content }];
}

/** The whole problem, under one system message. The task's text leads, so that all its problems share a prefix. */
export function conversation(task: Task, { messages }: Problem, examples: readonly Message[] = []): Message[] {
  const opening = messages.findIndex(({ role }) => role !== "system");
  const system = [task.instructions, ...messages.slice(0, opening).map(textOf)].filter(Boolean).join("\n\n");
  const start = system ? [{ role: "system" as const, content: system }] : [];
  return [...start, ...examples, ...neighbourTurns(task), ...messages.slice(opening)];
}

/** Where a prompt stops being the same for every problem. */
export const NEIGHBOURS_HEADING = "Similar cases, each with its right answer:";

/** One turn for them all takes fewer tokens than a turn each, and does not teach a model to leave out its reasoning. */
function neighbourTurns({ neighbours }: Task): Message[] {
  const cases = neighbours?.examples.map(({ question, reply }) => `Case: ${question}\n${reply}`) ?? [];
  if (cases.length === 0) return [];
  return [
    { role: "user", content: [NEIGHBOURS_HEADING, ...cases].join("\n\n") },
    { role: "assistant", content: "Next case?" },
  ];
}

/** An instruction said again after the question. A long one, such as a list of labels, is only pointed to. */
export function reminderOf(instruction: string): string {
  return instruction.length > 240 ? "Reply in the form that the instructions give." : instruction;
}

/** Candidates as a judge sees them, numbered from 1. */
export function numbered(heading: string, texts: readonly string[]): string {
  return texts.map((text, i) => `${heading} ${i + 1}:\n${text}`).join("\n\n");
}

/** Keeps both ends of a text that is too long, since a reply's conclusion comes last. */
export function clip(text: string, characters: number): string {
  if (text.length <= characters) return text;
  const half = Math.floor(characters / 2);
  return `${text.slice(0, half)}\n[…]\n${text.slice(text.length - half)}`.toWellFormed();
}

/**
 * The problem with a note just ahead of its question, and so behind all fixed text. The note is a turn of its own, since
 * a tool's or a document's words must not get a system message's authority, nor join the question.
 */
export function afterNote(problem: Problem, note: string, acknowledgement: string): Problem {
  const turns: Message[] = [
    { role: "user", content: note },
    { role: "assistant", content: acknowledgement },
  ];
  const question = problem.messages.findLastIndex(({ role }) => role === "user");
  return { ...problem, messages: problem.messages.toSpliced(question, 0, ...turns) };
}

/** Worked examples as chat turns. They come before anything that varies, so that a model can cache them. */
export function turns(...examples: readonly (readonly [asked: string, reply: string])[]): Message[] {
  return examples.flatMap(([asked, reply]): Message[] => [
    { role: "user", content: asked },
    { role: "assistant", content: reply },
  ]);
}

/** A grammar for a reply that is only its answer. */
export const ONE_LINE = 'root ::= "Answer: " [^\\n]{1,120}';
