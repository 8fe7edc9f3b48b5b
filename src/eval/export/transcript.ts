import { isMove, isObserved, type Move, type Observed } from "../../core/environment.ts";
import { ancestry } from "../../core/graph.ts";
import { canonical } from "../../core/json.ts";
import type { Context } from "../../core/method.ts";
import type { Message, ModelRequest } from "../../core/model.ts";
import type { Solution } from "../../core/result.ts";
import { type Problem, questionOf, type Task } from "../../core/task.ts";
import type { Graph, Thought } from "../../core/thought.ts";
import { answerRequest } from "../../methods/answer-step.ts";
import { cot, isChainStep } from "../../methods/chain.ts";
import { BY_RULE, RECHECK } from "../../methods/correction/by-rule.ts";
import { turnsOf } from "../../methods/react/chat.ts";
import type { Exchange } from "../../methods/react/episode.ts";
import { isPaperPrompt } from "../../methods/react/paper.ts";
import { reminderFor } from "../../methods/react/prompts.ts";
import { withLoopWarning } from "../../methods/react/stuck.ts";
import type { RunStore, StoredSolve } from "../../store/types.ts";

/** A conversation that ends in the model's turn. */
export type Transcript = Pick<ModelRequest, "messages" | "tools">;

/**
 * The episode or chain that gave a run its answer, as the same method would be prompted with no worked examples. A
 * search has none, nor has an agent that was made to answer when its steps ran out, or that wrote one running text.
 */
export function transcriptOf(store: RunStore, { runId, header, summary }: StoredSolve, task: Task) {
  if (!summary?.thought) return undefined;
  const graph = store.graph(runId);
  const wins = ({ value }: Thought): boolean =>
    isSolution(value) &&
    value.reply.text === summary.reply?.text &&
    canonical(value.answer) === canonical(summary.answer);
  const requestOf = (move: Thought) => store.calls(runId).find(({ key }) => key === move.call)?.request;
  for (const winner of ancestry(graph, summary.thought).filter(wins)) {
    const found = chain(graph, winner, header.problem, task) ?? episode(graph, winner, header.problem, requestOf);
    if (found) return found;
  }
  return undefined;
}

function isSolution(value: unknown): value is Solution {
  return value instanceof Object && "answer" in value && "reply" in value;
}

/** A reply that needed a repair is taught as it should have been. */
function chain(graph: Graph, winner: Thought, problem: Problem, task: Task): Transcript | undefined {
  const [first, ...later] = ancestry(graph, winner.id).filter(({ call }) => call);
  const isReply = winner.call || winner.step === BY_RULE;
  if (!isReply || !first || !isChainStep(first.step)) return undefined;
  if (later.some(({ step }) => step !== "repair" && step !== RECHECK)) return undefined;
  const asking = { name: first.step, reason: first.step === cot.definition.name, examples: 0 };
  // A prompt depends on nothing of a context but its task.
  const { messages } = answerRequest({ task } as Context, problem, asking);
  return { messages: [...messages, { role: "assistant", content: (winner.value as Solution).reply.text }] };
}

function episode(
  graph: Graph,
  winner: Thought,
  problem: Problem,
  requestOf: (move: Thought) => ModelRequest | undefined,
): Transcript | undefined {
  const line = ancestry(graph, winner.id);
  const moves = line.filter(isMove);
  const results = line.filter(isObserved);
  const [first] = moves;
  if (!first || !results.some(({ id, value }) => value.done && winner.parents.includes(id))) return undefined;
  const { messages: [system] = [], tools } = requestOf(first) ?? {};
  if (system?.role !== "system" || isPaperPrompt(system.content)) return undefined;

  const opening = results.find(({ id }) => first.parents.includes(id))?.value.observation;
  const question = problem.messages.slice(problem.messages.findIndex(({ role }) => role !== "system"));
  const asked: Message[] = opening ? [{ role: "user", content: opening }] : question;
  const reminder = opening || tools ? undefined : reminderFor(questionOf(problem));
  const turns = exchangesOf(moves, results).flatMap((exchange) => turnsOf(exchange, reminder));
  const taught = turns.slice(0, turns.findLastIndex(({ role }) => role === "assistant") + 1);
  return { messages: [system, ...asked, ...taught], tools };
}

/** The steps as the agent saw them, but for malformed ones, which changed nothing and are not to be learned. */
function exchangesOf(moves: readonly Thought<Move>[], results: readonly Thought<Observed>[]): Exchange[] {
  const resultsOf = (parent: Thought) => results.filter(({ parents }) => parents.includes(parent.id));
  const exchanges: Exchange[] = [];
  for (const [i, move] of moves.entries()) {
    // An answer given to an environment is read in a thought of its own, which is the one that the agent sees.
    const observed = resultsOf(move)
      .sort((a, b) => a.index - b.index)
      .map((result) => (resultsOf(result)[0] ?? result).value);
    const isRepeatedByNext = observed.length === 0 && moves[i + 1]?.step === "action";
    const isMalformed = observed.length > 0 && observed.every(({ fault }) => fault === "malformed");
    if (!isRepeatedByNext && !isMalformed) exchanges.push(withLoopWarning({ move: move.value, observed }, exchanges));
  }
  return exchanges;
}
