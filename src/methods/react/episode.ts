import type { Move, Observed, Trajectory, World } from "../../core/environment.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { Context } from "../../core/method.ts";
import type { ModelRequest, Reply } from "../../core/model.ts";
import { mustBePlayed, type Problem, questionOf } from "../../core/task.ts";
import type { Tool } from "../../core/tool.ts";
import { toolsOf } from "../../tools/tool-set.ts";
import type { MethodSetup } from "../traits.ts";
import type { Settings } from "./settings.ts";

const STEPS = 12;
const OBSERVATION_CHARACTERS = 8000;

/** All that is fixed for one episode. */
export interface Episode {
  readonly cx: Context;
  readonly problem: Problem;
  readonly world: World<unknown> | undefined;
  readonly tools: readonly Tool[];
  /** The agent ends by giving an answer, and not by winning a game. */
  readonly answers: boolean;
  readonly protocol: NonNullable<Settings["protocol"]>;
  readonly thoughts: "dense" | "sparse" | "none";
  readonly steps: number;
  readonly observationCharacters: number;
  readonly examples: readonly Trajectory[];
  readonly temperature: number | undefined;
}

/** One step. A sparse thought has no observation, and native calls have one each. */
export interface Exchange {
  readonly move: Move;
  readonly observed: readonly Observed[];
  /** Equal for steps that did the same, with the same result. It is set where loops are watched for. */
  readonly key?: string;
}

/** The episode so far, as one prompt shows it. */
export interface History {
  readonly examples: readonly Trajectory[];
  /** The environment's first observation. Without it, the model sees the problem. */
  readonly opening: string;
  readonly exchanges: readonly Exchange[];
  /** How many earlier exchanges are left out. */
  readonly skipped: number;
  readonly state: unknown;
  /** A thought that still needs its action. */
  readonly thought?: string;
}

/** How a history is put to the model, and its reply read. */
export interface Protocol {
  request(episode: Episode, history: History): ModelRequest;
  read(episode: Episode, history: History, reply: Reply): Move;
}

/** The agent's tools. It throws when there is nothing to act with, or when samples would each change the world. */
export function toolsFor({ task, inner }: MethodSetup, settings: Settings): readonly Tool[] {
  const tools = toolsOf(task.tools, settings.tools);
  if (!task.environment && tools.length === 0) {
    throw new CoppiceError(
      "input",
      "An agent needs something to act with. Give --tool (tools), or a task that has some.",
    );
  }
  const changing = tools.find(({ readOnly }) => !readOnly);
  if (changing && inner && !settings.multiply) {
    throw new CoppiceError(
      "input",
      `The tool "${changing.name}" may change the world, and each sample of this method could call it. Mark it readOnly, or allow that with react(multiply=true).`,
    );
  }
  return tools;
}

/** Settles the defaults, and refuses what cannot work before any call is made. */
export function episodeOf(cx: Context, problem: Problem, settings: Settings): Episode {
  const { environment } = cx.task;
  const tools = toolsFor(cx, settings);
  const plain = environment?.open(questionOf(problem), problem.world);
  const { protocol = plain || cx.model.textOnly ? "text" : "native" } = settings;
  const guided = protocol === "paper" ? undefined : plain?.guided;
  const world: Episode["world"] = guided ? { ...plain, ...(guided as World<unknown>) } : plain;
  const { thoughts = guided?.thoughts ?? environment?.thoughts ?? "dense" } = settings;
  // With a list of actions, what keeps an agent from going round in circles is the list, and chance only adds slips.
  const isGreedy = protocol === "paper" || (world?.actions !== undefined && !cx.inner);
  return {
    cx,
    problem,
    world,
    tools,
    answers: !mustBePlayed(cx.task),
    protocol,
    thoughts: thoughts === "monologue" ? (environment?.thoughts ?? "dense") : thoughts,
    steps: settings.steps ?? environment?.steps ?? STEPS,
    // As many characters as the context has tokens, which is about a quarter of it.
    observationCharacters: settings.observation ?? Math.min(OBSERVATION_CHARACTERS, cx.model.contextTokens ?? Infinity),
    examples: examplesOf(cx, world, settings).slice(0, settings.examples),
    temperature: settings.temperature ?? (isGreedy ? 0 : undefined),
  };
}

function examplesOf({ task }: Context, world: Episode["world"], { set, thoughts }: Settings): readonly Trajectory[] {
  const style = thoughts === "monologue" ? "monologue" : "reasoning";
  const sets = task.trajectories ? [task.trajectories] : (world?.examples?.(style) ?? []);
  if (style === "monologue" && sets.length === 0) {
    throw new CoppiceError("input", `The inner monologue is a style of example, and ${task.name} has none in it.`);
  }
  if (set > Math.max(sets.length, 1)) {
    throw new CoppiceError("input", `There is no set ${set} of examples: ${task.name} has ${sets.length}.`);
  }
  return sets[set - 1] ?? [];
}
