import { questionOf } from "../../core/task.ts";
import { conversation } from "../prompts.ts";
import type { Exchange, Protocol, Scene, Story } from "./episode.ts";
import { ACKNOWLEDGED, exchangesOf, instructionsOf, skippedNote } from "./prompts.ts";

const TURNS = "Continue the last transcript from where it stops. Do not repeat the label that it stops on.";
const REPLY_TOKENS = 100;

/** The paper's own loop: one text that the model continues, read by the authors' rules. Recorded runs replay under it. */
export const paper: Protocol = {
  request(scene, story) {
    const { cx, problem, thoughts } = scene;
    const { examples, opening, exchanges, skipped, thought } = story;
    const shown = examples.map((example) => transcript(scene, example.opening, exchangesOf(scene, example), 0));
    const task = [opening || questionOf(problem), ...(skipped > 0 ? [skippedNote(skipped)] : [])].join("\n");
    const step = numberOf(scene, story);
    const asksThought = thoughts === "dense" && thought === undefined;
    const cue = asksThought ? `Thought${step}:` : `${thought ? `Thought${step}: ${thought}\n` : ""}Action${step}:`;
    const content = [...shown, `${transcript(scene, task, exchanges, skipped)}\n${cue}`].join("\n\n");
    const instructions = [cx.task.instructions, instructionsOf(scene, TURNS)].filter(Boolean).join("\n\n");
    return {
      messages: conversation({ ...cx.task, instructions }, { messages: [{ role: "user", content }] }),
      stop: [asksThought ? `\nObservation${step}:` : "\n"],
      maxTokens: cx.model.replyTokens ?? REPLY_TOKENS,
    };
  },

  read(scene, story, reply) {
    const text = reply.text.trim();
    if (scene.thoughts === "sparse" && text.startsWith("think")) {
      return { thought: text.replace(/^think(?::\s*|\[(.*?)\]?$)/, "$1") };
    }
    if (scene.thoughts !== "dense" || story.thought !== undefined) return { thought: story.thought, action: text };
    const pieces = text.split(`\nAction${numberOf(scene, story)}: `);
    return pieces.length === 2 ? { thought: pieces[0], action: pieces[1] } : { thought: text.split("\n", 1)[0] };
  },
};

function numberOf(scene: Scene, { exchanges, skipped }: Story): string {
  return label(scene, skipped + exchanges.length + 1);
}

function label({ thoughts }: Scene, step: number): string {
  return thoughts === "sparse" ? "" : ` ${step}`;
}

function transcript(scene: Scene, opening: string, exchanges: readonly Exchange[], skipped: number): string {
  const lines = exchanges.flatMap(({ move: { thought, action }, observed: [result] }, i) => {
    const step = label(scene, skipped + i + 1);
    if (action === undefined) return [`Action${step}: think: ${thought}`, `Observation${step}: ${ACKNOWLEDGED}`];
    return [
      ...(thought === undefined ? [] : [`Thought${step}: ${thought}`]),
      `Action${step}: ${action}`,
      ...(result ? [`Observation${step}: ${result.observation.replaceAll("\\n", "")}`] : []),
    ];
  });
  return [opening, ...lines].join("\n");
}
