import { textOf } from "../../core/model.ts";
import type { Problem } from "../../core/task.ts";

/** The problem that a graph runs on. */
export interface Setting {
  readonly question: string;
  /** The problem with another text in the question's place. The rest of the conversation stays. */
  pose(text: string): Problem;
}

/** The question is the message at `index`: by default, the last of the user's. */
export function settingOf(
  problem: Problem,
  index = problem.messages.findLastIndex(({ role }) => role === "user"),
): Setting {
  const original = problem.messages[index];
  return {
    question: original ? textOf(original) : "",
    pose: (text) => ({
      ...problem,
      messages: problem.messages.map((message, i) => {
        if (i !== index) return message;
        if (message.role !== "user" || typeof message.content === "string") return { ...message, content: text };
        return {
          role: "user",
          content: [...message.content.filter(({ type }) => type === "image"), { type: "text", text }],
        };
      }),
    }),
  };
}
