import { readItems } from "../../answers/reading/judgements.ts";
import type { Context, Judge, Step } from "../../core/method.ts";
import type { Reply } from "../../core/model.ts";
import { type Problem, questionOf } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { corrector } from "../correction/corrector.ts";
import type { CorrectionSettings } from "../correction/settings.ts";
import type { Subject } from "../correction/subject.ts";
import type { MoveResult, Path, Proposal } from "./hints.ts";
import { proposePrompt, repairPrompt, samplePrompt } from "./prompts.ts";
import type { Settings } from "./settings.ts";
import { firstOfEach, type State, type Steps, type Tree } from "./tree.ts";

interface Candidate extends Steps {
  readonly weight?: number;
  /** Why the task's `move` refused the last step. */
  readonly error?: string;
}

/** Puts the reason for a refusal in the graph. */
const moveJudge: Judge<Candidate> = {
  name: "move",
  score: (_, { value }) => ({ value: 0, feedback: value.error }),
};

/** The paper's two generators: a step a reply, or a list of steps in one reply. */
export function generator(
  cx: Context,
  problem: Problem,
  settings: Settings,
  correction: CorrectionSettings,
): Pick<Tree, "expand" | "afterLayer"> {
  const step = nextStep(cx, problem, settings);
  const { review, learn } = corrector(cx, problem, singleSteps(cx, problem, settings), correction);

  /** Under `finisher`, a state with one move left is played out at once, so the model neither values nor expands it. */
  function playedOut(state: State): State {
    const { steps } = state.value;
    const last = settings.finisher ? cx.task.tree?.lastMove?.({ question: questionOf(problem), steps }) : undefined;
    if (last === undefined) return state;
    cx.warn("Code played the last move (finisher=true), so this result is not the model's alone.");
    return cx.derive(state, "finisher", { steps: [...steps, last] });
  }

  async function legal(written: readonly Thought<Candidate>[]): Promise<Thought<Candidate>[]> {
    const candidates = correction.correct ? await Promise.all(written.map(review)) : written;
    const refused = candidates.filter(({ value }) => value.error !== undefined);
    await cx.score(refused, moveJudge);
    cx.prune(refused, "It breaks the task's rules.");
    return candidates.filter(({ value }) => value.error === undefined);
  }

  async function sample(state: State, index: number): Promise<State[]> {
    return (await legal(await cx.generate(state, step, { from: index }))).map(playedOut);
  }

  async function propose(state: State): Promise<State[]> {
    const ranked = byWeight(cx, await legal(await cx.generate(state, step, { n: settings.proposals })));
    cx.prune(ranked.slice(settings.branches), `Only ${settings.branches} of the proposed steps are tried.`);
    return ranked.slice(0, settings.branches).map(playedOut);
  }

  const expand = (state: State) =>
    settings.step === "propose"
      ? [propose(state)]
      : Array.from({ length: settings.branches }, (_, i) => sample(state, i));
  return { expand, afterLayer: learn };
}

/** A path's last step, as self-correction sees it. */
function singleSteps(cx: Context, problem: Problem, { verify }: Settings): Subject<Candidate> {
  const hints = cx.task.tree ?? {};
  const move = verify ? hints.move : undefined;
  const pathBefore = (steps: readonly string[]) => ({ question: questionOf(problem), steps: steps.slice(0, -1) });
  return {
    text: ({ steps }) => steps.at(-1) ?? "",
    before: ({ steps }) => steps.slice(0, -1),
    check: (_, { value }) => move && (value.error === undefined ? 1 : { value: 0, feedback: value.error }),
    request: (model, { steps }, lead) => repairPrompt(model, problem, steps, lead),
    afresh(model, { steps }) {
      const path = pathBefore(steps);
      return hints.next?.(path) ?? samplePrompt(model, problem, path.steps);
    },
    read(reply, { steps }) {
      const path = pathBefore(steps);
      const [text = ""] = firstStep(reply.text);
      const proposals = hints.read?.(text, path) ?? (text ? [text] : []);
      return proposals.slice(0, 1).map((proposal) => candidate(path, proposal, move?.(textOf(proposal), path) ?? true));
    },
  };
}

function nextStep(cx: Context, problem: Problem, { step: kind, branches, verify }: Settings): Step<Steps, Candidate> {
  const hints = cx.task.tree ?? {};
  const question = questionOf(problem);
  const isList = kind === "propose";
  return {
    name: kind,
    // The whole lines of a list that was cut short are as good as any.
    partial: isList,
    prompt: ({ steps }) =>
      hints.next?.({ question, steps }) ??
      (isList ? proposePrompt(cx, problem, steps, branches) : samplePrompt(cx, problem, steps)),
    parse(reply, { steps }) {
      const path = { question, steps };
      const text = wholeLines(reply);
      const proposals = hints.read?.(text, path) ?? (isList ? readItems(text) : firstStep(text));
      return proposals.slice(0, isList ? undefined : 1).map((proposal) => {
        const move = verify ? hints.move?.(textOf(proposal), path) : undefined;
        return candidate(path, proposal, move ?? true);
      });
    },
  };
}

function candidate({ steps }: Path, proposal: Proposal, move: MoveResult): Candidate {
  const written = [...steps, textOf(proposal)];
  if (move === false) return { steps: written, error: "The task does not allow this move." };
  if (move !== true && "error" in move) return { steps: written, error: move.error };
  const weight = typeof proposal === "string" ? {} : { weight: proposal.weight };
  return { steps: move === true ? written : [...steps, move.step], ...weight };
}

/** Each distinct step once, heaviest first. A step without a weight counts one for each time that it is listed. */
function byWeight(cx: Context, candidates: readonly Thought<Candidate>[]): State[] {
  const lastStep = ({ value }: State) => value.steps.at(-1) ?? "";
  const totals = new Map<string, number>();
  for (const one of candidates) totals.set(lastStep(one), (totals.get(lastStep(one)) ?? 0) + (one.value.weight ?? 1));
  const total = (state: State) => totals.get(lastStep(state)) ?? 0;
  return firstOfEach(cx, candidates, lastStep).sort((a, b) => total(b) - total(a));
}

/** A model that is asked for one step often numbers it, and sometimes runs on into the next. */
function firstStep(text: string): string[] {
  const [opening = "", first = ""] = text.split(/^[#* ]*step \d+\**[:.]\**/im);
  const step = first.trim() || opening.trim();
  return step ? [step] : [];
}

function wholeLines({ text, finish }: Reply): string {
  return finish === "length" ? text.slice(0, text.lastIndexOf("\n") + 1) : text;
}

function textOf(proposal: Proposal): string {
  return typeof proposal === "string" ? proposal : proposal.step;
}
