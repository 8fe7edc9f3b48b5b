// A small game of our own, in the `move` dialect.
import { alfworldEnvironment } from "../../src/environments/alfworld/index.ts";

const HERE = "(atLocation ?a ?l) (receptacleAtLocation ?r ?l)";
const REACHABLE = "(imply (openable ?r) (opened ?r))";
const ALL = "?a - agent ?l - location ?o - object ?r - receptacle";

export const DOMAIN = `(define (domain kitchen) ; a comment (with a bracket
  (:types agent location receptacle object rtype otype)
  (:action help :parameters (?a - agent) :precondition () :effect (checked ?a))
  (:action look :parameters (?a - agent) :effect (checked ?a))
  (:action GotoLocation :parameters (?a - agent ?from ?to - location, ?r - receptacle)
    :precondition (and (atLocation ?a ?from) (receptacleAtLocation ?r ?to))
    :effect (and (not (atLocation ?a ?from)) (atLocation ?a ?to) (increase (total-cost) 1)))
  (:action OpenObject :parameters (?a - agent ?l - location ?r - receptacle)
    :precondition (and ${HERE} (openable ?r) (not (opened ?r))) :effect (opened ?r))
  (:action PickupObject :parameters (${ALL})
    :precondition (and ${HERE} ${REACHABLE} (pickupable ?o) (inReceptacle ?o ?r) (forall (?x) (not (holds ?a ?x))))
    :effect (and (holds ?a ?o) (not (inReceptacle ?o ?r))))
  (:action PutObject :parameters (${ALL})
    :precondition (and ${HERE} ${REACHABLE} (holds ?a ?o)) :effect (and (inReceptacle ?o ?r) (not (holds ?a ?o))))
  (:action HeatObject :parameters (${ALL})
    :precondition (and ${HERE} (holds ?a ?o) (receptacleType ?r MicrowaveType))
    :effect (forall (?x - object) (when (holds ?a ?x) (isHot ?x))))
  (:action ToggleObject :parameters (${ALL})
    :precondition (and ${HERE} (toggleable ?o) (inReceptacle ?o ?r))
    :effect (and (when (isOn ?o) (not (isOn ?o))) (when (not (isOn ?o)) (isOn ?o)))))`;

const CONTENTS = "[{o.indefinite + ' ' + o.name | inreceptacle(o:object, r:receptacle)}]";
const RULES = {
  intro: [{ rhs: "-= A kitchen =-\n\n#room#\n\n#task#" }],
  room: [{ rhs: "Around you: [{#place(r)# | receptacleatlocation(r:receptacle, l:location)}]." }],
  "place(r)": [{ rhs: "{r.indefinite} {'' or r.name or r.id}" }],
  inside: [
    { condition: "opened(r:receptacle)", rhs: `Inside: ${CONTENTS}.` },
    { condition: "openable(r:receptacle)", rhs: "It is shut." },
    { rhs: `On top: ${CONTENTS}.` },
  ],
  lamp: [{ condition: "not_ison(o:object)", rhs: "Dark again." }, { rhs: "Light." }],
  list_empty: [{ rhs: "nothing" }],
  list_separator: [{ rhs: ", " }],
  list_last_separator: [{ rhs: ", and " }],
};

const WORDINGS = `
action help { template :: "help"; feedback :: "Try:\\n  go to (receptacle)\n  look"; }
action look { template :: "look"; feedback :: "#room#"; }
action GotoLocation {
  # template :: "walk to {r}";
  template :: "go to {r}";
  feedback :: "You arrive at {r.name}. #inside#";
}
action OpenObject { template :: "open {r}"; feedback :: "#inside#"; }
action PickupObject { template :: "take {o} from {r}"; feedback :: "Taken."; }
action PutObject { template :: "move {o} to {r}"; feedback :: "You move the {o.name} to the {r.name}."; }
action HeatObject { template :: "heat {o} with {r}"; feedback :: "Hot."; }
action ToggleObject { template :: "use {o}"; feedback :: "#lamp#"; }`;

const ROOM = `(:objects me - agent Middle loc_bar_1 loc_bar_2 loc_bar_3 - location
    Egg_bar_1 Egg_bar_2 Lamp_bar_1 - object Fridge_bar_1 Microwave_bar_1 Shelf_bar_1 Shelf_bar_2 - receptacle)
  (:init (= (total-cost) 0) (atLocation me Middle)
    (receptacleAtLocation Fridge_bar_1 loc_bar_1) (receptacleAtLocation Microwave_bar_1 loc_bar_2)
    (receptacleAtLocation Shelf_bar_1 loc_bar_3) (receptacleAtLocation Shelf_bar_2 loc_bar_3)
    (receptacleType Microwave_bar_1 MicrowaveType) (receptacleType Shelf_bar_2 ShelfType) (openable Fridge_bar_1)
    (objectType Egg_bar_1 EggType) (objectType Egg_bar_2 EggType) (pickupable Egg_bar_1) (pickupable Egg_bar_2)
    (inReceptacle Egg_bar_1 Fridge_bar_1) (inReceptacle Egg_bar_2 Fridge_bar_1)
    (toggleable Lamp_bar_1) (inReceptacle Lamp_bar_1 Shelf_bar_1))`;

export const FETCH = ["go to fridge 1", "open fridge 1", "take egg 1 from fridge 1"];
export const HEAT = ["go to microwave 1", "heat egg 1 with microwave 1"];
export const DELIVER = ["go to shelf 1", "move egg 1 to shelf 1"];

/** The text of a game file. `wanted` is what must be true of the egg `?o`, besides that it is on shelf 1. */
export function kitchen({ task = "put a hot egg in shelf", wanted = "(isHot ?o)", rules = {}, ...fields } = {}) {
  const table = { ...RULES, task: [{ rhs: `Your task is to: ${task}.` }], ...rules };
  const goal = `(exists (?o - object ?r - receptacle)
    (and (objectType ?o EggType) (receptacleType ?r ShelfType) (inReceptacle ?o ?r) ${wanted}))`;
  return JSON.stringify({
    pddl_domain: DOMAIN,
    pddl_problem: `(define (problem eggs) (:domain kitchen) ${ROOM} (:goal ${goal}))`,
    grammar: `grammar :: """${JSON.stringify(table, null, 1)}""";${WORDINGS}`,
    solvable: true,
    ...fields,
  });
}

/** The opening turn, and then one for each command. */
export function turnsOf(text, commands) {
  const world = alfworldEnvironment().open(text);
  const turns = [world.start()];
  for (const command of commands) turns.push(world.step(Object.freeze(turns.at(-1).state), command));
  return turns;
}
