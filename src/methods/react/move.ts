import type { Move } from "../../core/environment.ts";
import type { Step } from "../../core/method.ts";
import type { Thought } from "../../core/thought.ts";
import { chat } from "./chat.ts";
import type { Episode, History } from "./episode.ts";
import { fittingRequest } from "./fit.ts";
import { paper } from "./paper.ts";
import { checkOneMove, readEdit } from "./read.ts";

const CUT_SHORT = "A reply was cut short before its action or answer ended. Raise --reply-tokens (replyTokens).";

/** Asks for the next move. A dense thought that came with no action costs a second call, but no second step. */
export async function nextMove(episode: Episode, history: History, after: readonly Thought[], keepBack: boolean) {
  const first = await ask(episode, history, after, keepBack);
  if (!first || episode.thoughts === "sparse" || !isOnlyThought(first.value)) return first;
  return ask(episode, { ...history, thought: first.value.thought }, [first], keepBack);
}

function isOnlyThought({ action, calls, final }: Move): boolean {
  return action === undefined && calls === undefined && final === undefined;
}

async function ask(episode: Episode, history: History, after: readonly Thought[], keepBack: boolean) {
  const { cx, thoughts } = episode;
  const { request, read } = episode.protocol === "paper" ? paper : chat;
  const step: Step<unknown, Move> = {
    name: thoughts === "none" || history.thought !== undefined ? "action" : "thought",
    partial: true,
    prompt: () => ({ ...fittingRequest(episode, history, request), temperature: episode.temperature }),
    parse(reply) {
      const move = read(episode, history, reply);
      if (reply.finish === "length" && move.action === "") cx.warn(CUT_SHORT);
      return [move];
    },
    edit: (text) => readEdit(episode, history, text),
    checkEdit: checkOneMove,
  };
  const [only, ...others] = after;
  const moves =
    only && others.length === 0 ? cx.generate(only, step, { keepBack }) : cx.aggregate(after, step, { keepBack });
  return (await moves)[0];
}
