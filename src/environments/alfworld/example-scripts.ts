import { APPLIANCES, LAMP, OPENABLE, type Outline } from "./example-outlines.ts";
import type { TaskType } from "./task-type.ts";

/** An action of the ALFRED domain, with names for its object `o` and its receptacle `r`. */
interface ScriptedAction {
  readonly action: string;
  readonly names: Readonly<Record<string, string>>;
  /** The thought before it, where every action has one. */
  readonly why: string;
}

/** The actions that reach one subgoal, and the thought before them in each style. */
export interface Subgoal {
  readonly reasoning: string;
  /** It may name the goal and the subgoal, but never notes progress, picks what is next or guesses a place. */
  readonly monologue: string;
  readonly actions: readonly ScriptedAction[];
}

/** The subgoals of a worked example, in order. */
export function scriptOf(type: TaskType, { item, search, target }: Outline): Subgoal[] {
  const places = Object.keys(search);
  const source = places.at(-1) ?? "";
  const appliance = APPLIANCES[type];
  const [first, second] = [`${item} 1`, `${item} 2`];
  const goal = goalOf(type, item, target);

  // A small model that only copies "I see a fork, so I take it" takes whatever it sees. A question makes it look first.
  const isHere = `Any ${item} here?`;

  const find: Subgoal = {
    reasoning: `${goal} Likely places: ${places.join(", ")}.`,
    monologue: `${goal} Subgoal: find the ${item}.`,
    actions: places.flatMap((place) => reach(place, `${isHere} No.`)),
  };
  const take: Subgoal = {
    reasoning: `${isHere} Yes, ${first}. I take it.`,
    monologue: `Subgoal: take the ${item}.`,
    actions: [scripted("pickupobject", source, first)],
  };
  const put = (reasoning: string, actions: ScriptedAction[]): Subgoal => {
    return { reasoning, monologue: `Subgoal: bring the ${item} to the ${target}.`, actions };
  };
  const arrived = `I am at the ${target}, so I leave the ${item} here.`;
  const deliver = [...reach(target), scripted("putobject", target, first, arrived)];

  if (type === "look") {
    const light: Subgoal = {
      reasoning: `I carry the ${item}. Next I need the ${LAMP}, which may stand on the ${target}.`,
      monologue: `Subgoal: use the ${LAMP}.`,
      actions: [go(target), scripted("toggleobject", target, `${LAMP} 1`, `Any ${LAMP} here? Yes. I use it.`)],
    };
    return [find, take, light];
  }
  if (appliance) {
    const treat: Subgoal = {
      reasoning: `I carry the ${item}. Next I ${type} it with the ${appliance}.`,
      monologue: `Subgoal: ${type} the ${item}.`,
      actions: [
        go(appliance),
        scripted(`${type}object`, appliance, first, `I am at the ${appliance}, so I ${type} it.`),
      ],
    };
    return [find, take, treat, put(`The ${item} is ready. Last, it goes to the ${target}.`, deliver)];
  }
  const once = [find, take, put(`I carry the ${item}. Next it goes to the ${target}.`, deliver)];
  if (type === "pick") return once;
  const again: Subgoal = {
    reasoning: `One is in place. I saw ${second} at ${source} 1.`,
    monologue: `Subgoal: take a second ${item}.`,
    actions: [go(source), scripted("pickupobject", source, second, `${isHere} Yes, ${second}. I take it.`)],
  };
  return [
    ...once,
    again,
    put(`It goes to the same ${target}.`, [go(target), scripted("putobject", target, second, arrived)]),
  ];
}

function goalOf(type: TaskType, item: string, target: string): string {
  if (type === "look") return `I must find the ${item}, take it, and use the ${LAMP} while I hold it.`;
  if (type === "pick-two") return `I must find one ${item} and bring it to the ${target}, then a second.`;
  return `I must find the ${item}, take it, ${type === "pick" ? "" : `${type} it, `}and bring it to the ${target}.`;
}

function reach(place: string, why?: string): ScriptedAction[] {
  const opening = scripted("openobject", place, undefined, "It is closed, so I open it.");
  return OPENABLE.includes(place) ? [go(place, why), opening] : [go(place, why)];
}

function go(place: string, why?: string): ScriptedAction {
  return scripted("gotolocation", place, undefined, why);
}

function scripted(action: string, place: string, object?: string, why = ""): ScriptedAction {
  return { action, names: { r: `${place} 1`, ...(object && { o: object }) }, why };
}
