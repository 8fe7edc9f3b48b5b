import type { Move, Trajectory } from "../../core/environment.ts";
import type { Message, Reply } from "../../core/model.ts";
import { conversation, followedBy } from "../prompts.ts";
import type { Exchange, Protocol, Scene, Story } from "./episode.ts";
import { ACKNOWLEDGED, ACT_TOOL, ACTION_CUE, exchangesOf, grammarOf, instructionsOf, skippedNote } from "./prompts.ts";
import { actionIn, readMove, startsWithThought } from "./read.ts";

/** The episode as chat turns, in text or with native tool calls. Either way, a reply in the other form is accepted. */
export const chat: Protocol = {
  request(scene, story) {
    const { world, tools, protocol } = scene;
    const messages = messagesOf(scene, story);
    const stop = ["\nObservation:"];
    if (protocol !== "native") return { messages, stop, grammar: grammarOf(scene, story.state, !!story.thought) };
    const definitions = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
    return { messages, stop, tools: world ? [ACT_TOOL, ...definitions] : definitions };
  },

  read(scene, story, reply) {
    const { thought, ...deed } = moveIn(scene, story, reply);
    return scene.thoughts === "none" ? deed : { ...deed, thought: story.thought ?? thought };
  },
};

function moveIn({ protocol, thoughts, answers }: Scene, story: Story, reply: Reply): Move {
  const { text, toolCalls: calls, opaque, finish } = reply;
  const move = readMove(text);
  if (calls?.length) return { thought: text.trim() || undefined, calls, opaque };
  // Half an answer is none.
  if (move.final !== undefined && finish === "length") return { action: "" };
  if (move.action !== undefined) return move;
  const isFinal = protocol === "native" && answers && finish !== "length" && !startsWithThought(text);
  if (isFinal && text.trim()) return { final: text.trim() };
  if (move.final !== undefined) return move;
  const mayOnlyThink =
    thoughts === "dense" ? story.thought === undefined : thoughts === "sparse" && startsWithThought(text);
  return mayOnlyThink && move.thought ? move : { action: actionIn(text) };
}

function messagesOf(scene: Scene, { examples, opening, exchanges, skipped, thought }: Story): Message[] {
  const { cx, problem, protocol } = scene;
  const isNative = protocol === "native";
  const shown = examples.map((example) => exampleTurns(scene, example));
  // Calls cannot be made up for a provider that signs them, so native examples are told, not played.
  const told = isNative ? shown.map((turns) => `An example:\n${turns.map(({ content }) => content).join("\n")}`) : [];
  const instructions = [cx.task.instructions, instructionsOf(scene), ...told].filter(Boolean).join("\n\n");
  const system = problem.messages.filter(({ role }) => role === "system");
  const asked = opening ? { messages: [...system, { role: "user" as const, content: opening }] } : problem;
  const start = conversation({ ...cx.task, instructions }, asked, isNative ? [] : shown.flat());
  const messages = [...(skipped > 0 ? followedBy(start, skippedNote(skipped)) : start), ...exchanges.flatMap(turnsOf)];
  if (thought === undefined) return messages;
  const cue = isNative ? "Go on from that thought." : ACTION_CUE;
  return [...messages, { role: "assistant", content: written({ thought }) }, { role: "user", content: cue }];
}

function exampleTurns(scene: Scene, example: Trajectory): Message[] {
  const turns = exchangesOf(scene, example).flatMap(turnsOf);
  // Some chat templates insist that roles alternate, and the next turn is a user's.
  return [{ role: "user", content: example.opening }, ...turns.slice(0, -1)];
}

/** One step as the model's turn and the answer to it. */
export function turnsOf({ move, observed }: Exchange): Message[] {
  const { thought = "", calls, opaque } = move;
  if (calls) {
    const results = calls.map(({ id }, i): Message => {
      return { role: "tool", toolCallId: id, content: observed[i]?.observation ?? "" };
    });
    return [{ role: "assistant", content: thought, toolCalls: calls, opaque }, ...results];
  }
  const [result] = observed;
  return [
    { role: "assistant", content: written(move) },
    { role: "user", content: result ? `Observation: ${result.observation}` : ACKNOWLEDGED },
  ];
}

function written({ thought, action, final }: Move): string {
  const lines = [thought && `Thought: ${thought}`, action !== undefined && `Action: ${action}`.trim(), final];
  return lines.filter(Boolean).join("\n");
}
