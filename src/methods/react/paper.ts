import { questionOf } from "../../core/task.ts";
import { conversation } from "../prompts.ts";
import type { Episode, Exchange, History, Protocol } from "./episode.ts";
import { ACKNOWLEDGED, exchangesOf, instructionsOf, skippedNote } from "./prompts.ts";

const TURNS = "Continue the last transcript from where it stops. Do not repeat the label that it stops on.";
const REPLY_TOKENS = 100;

/** The paper's own loop: one text that the model continues, read by the authors' rules. Recorded runs replay under it. */
export const paper: Protocol = {
  request(episode, history) {
    const { cx, problem, thoughts } = episode;
    const { examples, opening, exchanges, skipped, thought } = history;
    const shown = examples.map((example) => transcript(episode, example.opening, exchangesOf(episode, example), 0));
    const task = [opening || questionOf(problem), ...(skipped > 0 ? [skippedNote(skipped)] : [])].join("\n");
    const step = numberOf(episode, history);
    const asksThought = thoughts === "dense" && thought === undefined;
    const cue = asksThought ? `Thought${step}:` : `${thought ? `Thought${step}: ${thought}\n` : ""}Action${step}:`;
    const content = [...shown, `${transcript(episode, task, exchanges, skipped)}\n${cue}`].join("\n\n");
    const instructions = [cx.task.instructions, instructionsOf(episode, TURNS)].filter(Boolean).join("\n\n");
    return {
      messages: conversation({ ...cx.task, instructions }, { messages: [{ role: "user", content }] }),
      stop: [asksThought ? `\nObservation${step}:` : "\n"],
      maxTokens: cx.model.replyTokens ?? REPLY_TOKENS,
    };
  },

  read(episode, history, reply) {
    const text = reply.text.trim();
    if (episode.thoughts === "sparse" && text.startsWith("think")) {
      return { thought: text.replace(/^think(?::\s*|\[(.*?)\]?$)/, "$1") };
    }
    if (episode.thoughts !== "dense" || history.thought !== undefined)
      return { thought: history.thought, action: text };
    const pieces = text.split(`\nAction${numberOf(episode, history)}: `);
    return pieces.length === 2 ? { thought: pieces[0], action: pieces[1] } : { thought: text.split("\n", 1)[0] };
  },
};

/** Whether a stored request's system prompt is this protocol's, however the agent was started. */
export function isPaperPrompt(system: string): boolean {
  return system.includes(TURNS);
}

function numberOf(episode: Episode, { exchanges, skipped }: History): string {
  return label(episode, skipped + exchanges.length + 1);
}

function label({ thoughts }: Episode, step: number): string {
  return thoughts === "sparse" ? "" : ` ${step}`;
}

function transcript(episode: Episode, opening: string, exchanges: readonly Exchange[], skipped: number): string {
  const lines = exchanges.flatMap(({ move: { thought, action }, observed: [result] }, i) => {
    const step = label(episode, skipped + i + 1);
    if (action === undefined) return [`Action${step}: think: ${thought}`, `Observation${step}: ${ACKNOWLEDGED}`];
    return [
      ...(thought === undefined ? [] : [`Thought${step}: ${thought}`]),
      `Action${step}: ${action}`,
      ...(result ? [`Observation${step}: ${result.observation.replaceAll("\\n", "")}`] : []),
    ];
  });
  return [opening, ...lines].join("\n");
}
