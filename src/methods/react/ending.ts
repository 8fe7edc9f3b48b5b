import { writtenCalls } from "../../answers/tool-calls/written-calls.ts";
import type { Evidence, Observed } from "../../core/environment.ts";
import type { Solution } from "../../core/result.ts";
import type { Thought } from "../../core/thought.ts";
import { askForAnswer } from "../answer-step.ts";
import { roomFor } from "../judges.ts";
import { afterNote, clip } from "../prompts.ts";
import type { Episode, Exchange } from "./episode.ts";
import { readMove } from "./read.ts";
import { withoutLoopWarning } from "./stuck.ts";
import { actionNames } from "./tool-call.ts";

/** What is kept of each observation, the latest first, when the budget or the context cannot hold them whole. */
const BRIEF = 300;

/** The answer of an episode that ended by itself, if it has one. */
export function finished({ cx, answers }: Episode, end: Thought<Observed>, exchanges: readonly Exchange[]) {
  const { answer, said, observation } = end.value;
  if (answer === undefined) return undefined;
  const evidence = evidenceOf(exchanges);
  const steps = `${exchanges.length} ${exchanges.length === 1 ? "step" : "steps"}`;
  const decision = answers
    ? `The agent answered in ${steps}${evidenceNote(evidence)}`
    : `The episode ended in ${steps}.`;
  const reply = { text: said ?? observation, reasoning: exchanges.at(-1)?.move.thought };
  return cx.derive<Solution>(end, "answer", { answer, reply, evidence, decision });
}

/** Asks for an answer from what the agent has seen. An agent that is stuck, and has seen nothing, gives none. */
export async function concluded(
  episode: Episode,
  last: readonly Thought[],
  exchanges: readonly Exchange[],
  why: string,
) {
  const { cx, problem } = episode;
  const evidence = evidenceOf(exchanges).slice(-Math.ceil(roomFor(cx, problem, 1) / BRIEF));
  if (evidence.length === 0 && !cx.stopped) return undefined;

  const isAction = (text: string) => readMove(text).action !== undefined || !!writtenCalls(text, actionNames(episode));
  function ask(characters: number) {
    const notes = evidence.map(({ action, observation }) => clip(`${action} gave:\n${observation}`, characters));
    const note = `You looked things up, and can look no further. Answer from what you found.\n\n${notes.join("\n\n")}`;
    const informed = cx.derive(
      last,
      "gather",
      notes.length > 0 ? afterNote(problem, note, "I will answer from that.") : problem,
    );
    return askForAnswer(cx, informed, {
      name: "conclude",
      reason: true,
      examples: 0,
      isBesideThePoint: isAction,
      temperature: episode.temperature,
    });
  }

  let found = await ask(roomFor(cx, problem, evidence.length || 1));
  if (cx.stopped && evidence.some(({ observation }) => observation.length > BRIEF)) found ??= await ask(BRIEF);
  if (!found || isAction(found.value.reply.text)) return undefined;
  const decision = `${why} It then answered${evidenceNote(evidence)}`;
  return cx.derive<Solution>(found, "answer", { ...found.value, evidence, decision });
}

/** Every distinct observation that told the agent something. */
function evidenceOf(exchanges: readonly Exchange[]): Evidence[] {
  const useful = exchanges.flatMap(({ observed }) => observed).filter((one) => !one.fault && one.observation);
  const all = useful.map(({ action, observation }) => ({ action, observation: withoutLoopWarning(observation) }));
  return [...new Map(all.map((one) => [`${one.action}\n${one.observation}`, one])).values()];
}

function evidenceNote({ length }: readonly Evidence[]): string {
  if (length === 0) return ", with no observation to rest on.";
  return `, from ${length} ${length === 1 ? "observation" : "observations"}.`;
}
