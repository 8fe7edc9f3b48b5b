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

/** The whole problem, under one system message that holds the caller's own and the task's instructions. */
export function conversation(task: Task, { messages }: Problem, examples: readonly Message[] = []): Message[] {
  const opening = messages.findIndex(({ role }) => role !== "system");
  const system = [...messages.slice(0, opening).map(textOf), task.instructions].filter(Boolean).join("\n\n");
  return [...(system ? [{ role: "system" as const, content: system }] : []), ...examples, ...messages.slice(opening)];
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

/** The problem with `turns` after its own system messages, so that its question stays as it was asked. */
export function precededBy(problem: Problem, turns: readonly Message[]): Problem {
  const { messages } = problem;
  const opening = messages.findIndex(({ role }) => role !== "system");
  return { ...problem, messages: messages.toSpliced(opening, 0, ...turns) };
}
