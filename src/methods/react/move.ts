import type { Move } from "../../core/environment.ts";
import type { Step } from "../../core/method.ts";
import type { Thought } from "../../core/thought.ts";
import { chat } from "./chat.ts";
import type { Scene, Story } from "./episode.ts";
import { fitted } from "./fit.ts";
import { paper } from "./paper.ts";
import { readEdit } from "./read.ts";

const CUT_SHORT = "A reply was cut short before its action or answer ended. Raise --reply-tokens (replyTokens).";

/** Asks for the next move. A dense thought that came with no action costs a second call, but no second step. */
export async function nextMove(scene: Scene, story: Story, after: readonly Thought[], keepBack: boolean) {
  const first = await ask(scene, story, after, keepBack);
  if (!first || scene.thoughts === "sparse" || !isOnlyThought(first.value)) return first;
  return ask(scene, { ...story, thought: first.value.thought }, [first], keepBack);
}

function isOnlyThought({ action, calls, final }: Move): boolean {
  return action === undefined && calls === undefined && final === undefined;
}

async function ask(scene: Scene, story: Story, after: readonly Thought[], keepBack: boolean) {
  const { cx, thoughts } = scene;
  const { request, read } = scene.protocol === "paper" ? paper : chat;
  const step: Step<unknown, Move> = {
    name: thoughts === "none" || story.thought !== undefined ? "action" : "thought",
    partial: true,
    prompt: () => ({ ...fitted(scene, story, request), temperature: scene.temperature }),
    parse(reply) {
      const move = read(scene, story, reply);
      if (reply.finish === "length" && move.action === "") cx.warn(CUT_SHORT);
      return [move];
    },
    edit: (text) => readEdit(scene, story, text),
  };
  const [only, ...others] = after;
  const moves =
    only && others.length === 0 ? cx.generate(only, step, { keepBack }) : cx.aggregate(after, step, { keepBack });
  return (await moves)[0];
}
