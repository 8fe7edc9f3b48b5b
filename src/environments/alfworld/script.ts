import { APPLIANCES, type Errand, LAMP, WITH_DOORS } from "./errands.ts";
import type { TaskType } from "./task-type.ts";

/** An action of the ALFRED domain, with names for its object `o` and its receptacle `r`. */
interface Deed {
  readonly action: string;
  readonly names: Readonly<Record<string, string>>;
}

/** The deeds that reach one subgoal, and the thought before them in each style. */
export interface Stage {
  readonly reasoning: string;
  /** It may name the goal and the subgoal, but never notes progress, picks what is next or guesses a place. */
  readonly monologue: string;
  readonly deeds: readonly Deed[];
}

/** How an errand is done. */
export function scriptOf(type: TaskType, { item, search, target }: Errand): Stage[] {
  const places = Object.keys(search);
  const source = places.at(-1) ?? "";
  const appliance = APPLIANCES[type];
  const [first, second] = [`${item} 1`, `${item} 2`];
  const goal = goalOf(type, item, target);

  const find: Stage = {
    reasoning: `${goal} Likely places: ${places.join(", ")}.`,
    monologue: `${goal} Subgoal: find the ${item}.`,
    deeds: places.flatMap(reach),
  };
  const take: Stage = {
    reasoning: `Here is ${first}. I will take it.`,
    monologue: `Subgoal: take the ${item}.`,
    deeds: [deed("pickupobject", source, first)],
  };
  const put = (reasoning: string, deeds: Deed[]): Stage => {
    return { reasoning, monologue: `Subgoal: bring the ${item} to the ${target}.`, deeds };
  };
  const deliver = [...reach(target), deed("putobject", target, first)];

  if (type === "look") {
    const light: Stage = {
      reasoning: `I have it. Next I need the ${LAMP}, which may stand on the ${target}.`,
      monologue: `Subgoal: use the ${LAMP}.`,
      deeds: [go(target), deed("toggleobject", target, `${LAMP} 1`)],
    };
    return [find, take, light];
  }
  if (appliance) {
    const treat: Stage = {
      reasoning: `I have it. Next I ${type} it with the ${appliance}.`,
      monologue: `Subgoal: ${type} the ${item}.`,
      deeds: [go(appliance), deed(`${type}object`, appliance, first)],
    };
    return [find, take, treat, put(`That is done. Last, it goes to the ${target}.`, deliver)];
  }
  const once = [find, take, put(`I have it. Next it goes to the ${target}.`, deliver)];
  if (type === "pick") return once;
  const again: Stage = {
    reasoning: `One is in place. I saw ${second} at ${source} 1.`,
    monologue: `Subgoal: take a second ${item}.`,
    deeds: [go(source), deed("pickupobject", source, second)],
  };
  return [...once, again, put(`It goes to the same ${target}.`, [go(target), deed("putobject", target, second)])];
}

function goalOf(type: TaskType, item: string, target: string): string {
  if (type === "look") return `I must find the ${item}, take it, and use the ${LAMP} while I hold it.`;
  if (type === "pick-two") return `I must find one ${item} and bring it to the ${target}, then a second.`;
  return `I must find the ${item}, take it, ${type === "pick" ? "" : `${type} it, `}and bring it to the ${target}.`;
}

function reach(place: string): Deed[] {
  return WITH_DOORS.includes(place) ? [go(place), deed("openobject", place)] : [go(place)];
}

function go(place: string): Deed {
  return deed("gotolocation", place);
}

function deed(action: string, place: string, object?: string): Deed {
  return { action, names: { r: `${place} 1`, ...(object && { o: object }) } };
}
