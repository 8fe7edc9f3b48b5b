import { type WrittenCalls, writtenCalls } from "../../answers/tool-calls/written-calls.ts";
import type { Move, Observed, Trajectory } from "../../core/environment.ts";
import type { Message, Reply } from "../../core/model.ts";
import { questionOf } from "../../core/task.ts";
import { conversation, followedBy } from "../prompts.ts";
import type { Episode, Exchange, History, Protocol } from "./episode.ts";
import {
  ACKNOWLEDGED,
  ACT_TOOL,
  ACTION_CUE,
  exchangesOf,
  grammarOf,
  instructionsOf,
  reminderFor,
  skippedNote,
} from "./prompts.ts";
import { actionIn, isHalfWritten, readMove, startsWithThought } from "./read.ts";
import { actionFor, actionNames, isCall, splitCall } from "./tool-call.ts";

/** The episode as chat turns, in text or with native tool calls. Either way, a reply in the other form is accepted. */
export const chat: Protocol = {
  request(episode, history) {
    const { world, tools, protocol } = episode;
    const messages = messagesOf(episode, history);
    const stop = ["\nObservation:"];
    if (protocol !== "native") return { messages, stop, grammar: grammarOf(episode, history) };
    const definitions = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
    const offered = world ? [ACT_TOOL, ...definitions] : definitions;
    // Only examples teach a native agent that label. Without them it is a line of the answer, which must not be cut.
    return { messages, tools: offered, ...(episode.examples.length > 0 && { stop }) };
  },

  read(episode, history, reply) {
    const { thought, ...invocation } = moveIn(episode, history, reply);
    return episode.thoughts === "none" ? invocation : { ...invocation, thought: history.thought ?? thought };
  },
};

function moveIn(episode: Episode, history: History, { text, toolCalls = [], opaque, finish }: Reply): Move {
  const move = readMove(text);
  const isCut = finish === "length";
  const calls = isCut ? toolCalls.slice(0, -1) : toolCalls;
  if (calls.length > 0) return { thought: move.thought || undefined, calls, opaque };
  const inText = toolCalls.length === 0 && !namesAction(episode, move) && writtenCalls(text, actionNames(episode));
  if (inText) return { thought: readMove(inText.before).thought || undefined, ...actionsOf(episode, inText) };
  const isWhole = isAllAnswer(episode, history, text, move);
  // Half an answer is none, and half an input is not what was meant.
  if (isCut && (toolCalls.length > 0 || isWhole || isHalfWritten(text))) return { action: "" };
  if (isWhole) return { final: text.trim() };
  if (move.action !== undefined || move.final !== undefined) return move;
  const { thoughts } = episode;
  const mayOnlyThink =
    thoughts === "dense" ? history.thought === undefined : thoughts === "sparse" && startsWithThought(text);
  if (mayOnlyThink && move.thought) return move;
  return { action: isCut && !text.includes("\n") ? "" : actionIn(text) };
}

function namesAction(episode: Episode, { action = "" }: Move): boolean {
  return actionNames(episode).some((name) => name.toLowerCase() === splitCall(action).name.toLowerCase());
}

/** Calls that were written as text have no id, and are shown back as text, since a provider may sign its own. */
function actionsOf(episode: Episode, { calls }: WrittenCalls): Move {
  const [only, ...others] = calls;
  if (only && others.length === 0) return { action: actionFor(episode, only) };
  return { calls: calls.map((call) => ({ id: "", ...call })) };
}

/** Whether the whole of a reply with no native call is the answer. */
function isAllAnswer(episode: Episode, { exchanges }: History, text: string, { thought, action }: Move): boolean {
  if (!episode.answers || !text.trim() || startsWithThought(text)) return false;
  if (episode.protocol === "native") {
    // "Action: restart the server" can be a line of a report.
    return action === undefined || (!episode.world && thought !== undefined && !isCall(episode.tools, action));
  }
  // A typed answer that did not fit is asked for again as "the JSON alone".
  const isRetry = episode.cx.task.answer.kind === "json" && exchanges.at(-1)?.observed[0]?.fault === "malformed";
  return isRetry && action === undefined && /^\s*(?:```\w*\s*)?[{[]/.test(text);
}

function messagesOf(episode: Episode, { examples, opening, exchanges, skipped, thought }: History): Message[] {
  const { cx, problem, protocol } = episode;
  const isNative = protocol === "native";
  // An environment that has an opening of its own restates its goal in its own way.
  const remind = (question: string) => (isNative || opening ? undefined : reminderFor(question));
  const shown = examples.map((example) => exampleTurns(episode, example, remind(example.opening)));
  const instructions = [cx.task.instructions, instructionsOf(episode)].filter(Boolean).join("\n\n");
  const before = problem.messages.slice(
    0,
    problem.messages.findLastIndex(({ role }) => role === "user"),
  );
  const asked = opening ? { messages: [...before, { role: "user" as const, content: opening }] } : problem;
  const start = conversation({ ...cx.task, instructions }, asked, isNative ? quotedExamples(shown) : shown.flat());
  const steps = exchanges.flatMap((exchange) => turnsOf(exchange, remind(questionOf(problem))));
  const messages = [...(skipped > 0 ? followedBy(start, skippedNote(skipped)) : start), ...steps];
  if (thought === undefined) return messages;
  const cue = isNative ? "Go on from that thought." : ACTION_CUE;
  return [...messages, { role: "assistant", content: written({ thought }) }, { role: "user", content: cue }];
}

function exampleTurns(episode: Episode, example: Trajectory, reminder: string | undefined): Message[] {
  const turns = exchangesOf(episode, example).flatMap((exchange) => turnsOf(exchange, reminder));
  // Some chat templates insist that roles alternate, and the next turn is a user's.
  return [{ role: "user", content: example.opening }, ...turns.slice(0, -1)];
}

/** Calls cannot be made up for a provider that signs them, so native examples are quoted as text. */
function quotedExamples(examples: readonly Message[][]): Message[] {
  if (examples.length === 0) return [];
  const texts = examples.map((turns) => `An example:\n${turns.map(({ content }) => content).join("\n")}`);
  return [
    { role: "user", content: texts.join("\n\n") },
    { role: "assistant", content: ACKNOWLEDGED },
  ];
}

/** One step as the model's turn and the answer to it. */
export function turnsOf({ move, observed }: Exchange, reminder?: string): Message[] {
  const { thought = "", calls, opaque } = move;
  if (calls?.every(({ id }) => id === "")) {
    return observed.flatMap((one, i) =>
      turnsOf({ move: { thought: i === 0 ? thought : "", action: one.action }, observed: [one] }, reminder),
    );
  }
  if (calls) {
    const results = calls.map(({ id }, i): Message => {
      return { role: "tool", toolCallId: id, content: seen(observed[i]) };
    });
    return [{ role: "assistant", content: thought, toolCalls: calls, opaque }, ...results];
  }
  const [result] = observed;
  return [
    { role: "assistant", content: written(move) },
    { role: "user", content: result ? `Observation: ${seen(result, reminder)}` : ACKNOWLEDGED },
  ];
}

function seen(result: Observed | undefined, reminder?: string): string {
  return [result?.observation, result?.status ?? reminder].filter(Boolean).join("\n\n");
}

function written({ thought, action, final }: Move): string {
  const lines = [thought && `Thought: ${thought}`, action !== undefined && `Action: ${action}`.trim(), final];
  return lines.filter(Boolean).join("\n");
}
