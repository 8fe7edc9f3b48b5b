import type { Trajectory } from "../../core/environment.ts";
import { CoppiceError } from "../../core/errors.ts";
import { APPLIANCES, LAMP, OPENABLE, OUTLINES, type Outline } from "./example-outlines.ts";
import { scriptOf } from "./example-scripts.ts";
import type { Fact } from "./facts.ts";
import { type Game, gameOf } from "./game.ts";
import { statusOf, withOptions } from "./guidance.ts";
import { meter } from "./limits.ts";
import type { Room } from "./pddl.ts";
import { outcomes, stateOf } from "./play.ts";
import { type TaskType, taskTypeOf } from "./task-type.ts";

/** `guided` has a thought before every action, and the status after it. */
type Style = "reasoning" | "monologue" | "guided";

/**
 * The six ordered pairs of three examples of the game's task type. Each is played under the game's own domain and
 * grammar, so it is in the game's dialect. A domain in which they cannot be played has none.
 */
export function examplesFor(game: Game, style: Style): Trajectory[][] {
  const type = taskTypeOf(game.goal);
  const examples = OUTLINES[type].flatMap((outline) => unlessRefused(() => played(game, type, outline, style)) ?? []);
  return examples.flatMap((first) => examples.filter((second) => second !== first).map((second) => [first, second]));
}

/** A grammar that was written for one room may have nothing to say of ours, which is no fault of the game's. */
function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof CoppiceError) return undefined;
    throw error;
  }
}

function played({ domain, grammar }: Game, type: TaskType, outline: Outline, style: Style): Trajectory | undefined {
  const rules = new Map(grammar.rules).set("task", [{ condition: [], phrase: [`Your task is to: ${outline.task}.`] }]);
  const game = gameOf(domain, { ...grammar, rules }, roomOf(type, outline));
  const steps: Trajectory["steps"][number][] = [];
  let facts = game.start;
  for (const stage of scriptOf(type, outline)) {
    for (const [i, { action, names, why }] of stage.actions.entries()) {
      const command = game.commands.find(({ name }) => name === action);
      const situation = { entities: game.entities, facts, spend: meter() };
      const [outcome] = command ? outcomes(game, situation, command, new Map(Object.entries(names))) : [];
      if (!outcome) return undefined;
      const thought = i === 0 ? stage[style === "guided" ? "reasoning" : style] : style === "guided" && why;
      const state = style === "guided" && stateOf(game, outcome.facts);
      const { typed, observation } = outcome;
      steps.push({
        ...(thought && { thought }),
        action: typed,
        observation,
        ...(state && { status: statusOf(game, state), observation: withOptions(game, state, observation) }),
      });
      facts = outcome.facts;
    }
  }
  return { opening: game.opening, steps };
}

function roomOf(type: TaskType, { search, target }: Outline): Room {
  const appliance = APPLIANCES[type];
  const contents = { ...search, ...(appliance && { [appliance]: [] }), [target]: type === "look" ? [LAMP] : [] };
  const objects = [
    { name: "agent", type: "agent" },
    { name: "middle", type: "location" },
  ];
  const facts: Fact[] = [["atlocation", "agent", "middle"]];

  function declare(name: string, pddlType: string): string {
    objects.push({ name, type: pddlType });
    return name;
  }

  for (const [place, kinds] of Object.entries(contents)) {
    const receptacle = declare(`${place.replace("basin", "")}_bar_${place}`, "receptacle");
    const placeType = declare(`${place}type`, "rtype");
    const location = declare(`loc_bar_${objects.length}`, "location");
    facts.push(["receptacleatlocation", receptacle, location], ["receptacletype", receptacle, placeType]);
    if (OPENABLE.includes(place)) facts.push(["openable", receptacle]);
    for (const [i, kind] of kinds.entries()) {
      const object = declare(`${kind}_bar_${i}`, "object");
      const objectType = declare(`${kind}type`, "otype");
      const traits = kind === LAMP ? ["toggleable"] : ["pickupable", "cleanable", "heatable", "coolable"];
      facts.push(["inreceptacle", object, receptacle], ["objecttype", object, objectType]);
      facts.push(["cancontain", `${target}type`, objectType], ...traits.map((trait): Fact => [trait, object]));
    }
  }
  // The script says when an example ends, so it needs no goal.
  return { objects, facts, goal: { kind: "and", parts: [] } };
}
