// A player who has read the game file. It finds its own way about the PDDL, and shares no code with the interpreter.

const APPLIANCES = { isclean: ["clean", "sinkbasin"], ishot: ["heat", "microwave"], iscool: ["cool", "fridge"] };

/** The commands that win a game. Its last is the winning one. */
export function walkthrough(text) {
  const { pddl_problem: problem, grammar } = JSON.parse(text);
  const [init, goal] = problem.toLowerCase().split("(:init")[1].split("(:goal");
  const facts = [...init.matchAll(/\(([^()]+)\)/g)].map(([, fact]) => fact.trim().split(/\s+/));
  const all = (predicate) => facts.filter(([name]) => name === predicate).map(([, ...ids]) => ids);
  const of = (predicate, id) => all(predicate).find(([first]) => first === id)?.[1];
  const having = (predicate, type) => all(predicate).flatMap(([id, its]) => (its === type ? [id] : []));
  const name = namer(facts);
  const wanted = (predicate) => [...goal.matchAll(new RegExp(`\\(${predicate} \\S+ (\\w+)`, "g"))].map(([, id]) => id);

  const commands = [];
  const closed = new Set(all("openable").flat());
  for (const [id] of all("opened")) closed.delete(id);
  let location = all("atlocation")[0][1];
  function visit(receptacle, { open }) {
    if (of("receptacleatlocation", receptacle) !== location) commands.push(`go to ${name(receptacle)}`);
    location = of("receptacleatlocation", receptacle);
    if (open && closed.delete(receptacle)) commands.push(`open ${name(receptacle)}`);
  }
  const placed = (id) => of("receptacleatlocation", id);
  // A pan can lie on a burner and on the counter at once. Taken from the burner, it would still count as on the counter.
  function holder(id) {
    const places = all("inreceptacle").flatMap(([object, place]) => (object === id && placed(place) ? [place] : []));
    return places.find((place) => of("receptacletype", place) === wanted("receptacletype")[0]) ?? places[0];
  }
  function take(object) {
    visit(holder(object), { open: true });
    commands.push(`take ${name(object)} from ${name(holder(object))}`);
  }

  const objects = having("objecttype", wanted("objecttype").at(-1)).filter(holder);
  if (goal.includes("istoggled")) {
    const lamp = having("objecttype", wanted("objecttype")[0]).find(holder);
    take(objects[0]);
    visit(holder(lamp), { open: false });
    return [...commands, `use ${name(lamp)}`];
  }

  const target = having("receptacletype", wanted("receptacletype")[0]).find(placed);
  const [verb, appliance] = Object.entries(APPLIANCES).find(([predicate]) => goal.includes(predicate))?.[1] ?? [];
  const there = verb ? [] : objects.filter((id) => holder(id) === target);
  const count = (goal.includes("(=") ? 2 : 1) - there.length;
  for (const object of objects.filter((id) => !there.includes(id)).slice(0, count)) {
    take(object);
    if (verb) {
      const tool = having("receptacletype", `${appliance}type`).find(placed);
      visit(tool, { open: false });
      commands.push(`${verb} ${name(object)} with ${name(tool)}`);
    }
    visit(target, { open: true });
    const [what, where] = [name(object), name(target)];
    commands.push(grammar.includes("move {o}") ? `move ${what} to ${where}` : `put ${what} in/on ${where}`);
  }
  return commands;
}

function namer(facts) {
  const kind = (id) => id.split("_bar_")[0] + (id.includes("basin") ? "basin" : "");
  const ids = [...new Set(facts.flat())].filter((id) => id.includes("_bar_"));
  return (id) => `${kind(id)} ${ids.filter((other) => other >= id && kind(other) === kind(id)).length}`;
}
