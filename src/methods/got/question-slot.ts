import { textOf } from "../../core/model.ts";
import type { Problem } from "../../core/task.ts";

/** Where the question stands in a conversation, so that a part of it can be asked in its place. */
export interface QuestionSlot {
  readonly question: string;
  /** The problem with another text in the question's place. The rest of the conversation stays. */
  pose(text: string): Problem;
}

/** The question is the message at `index`: by default, the last of the user's. */
export function questionSlot(
  problem: Problem,
  index = problem.messages.findLastIndex(({ role }) => role === "user"),
): QuestionSlot {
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
