import type { Game } from "./game.ts";
import { partsOf, type Slot } from "./template.ts";

/** Any name in ALFWorld's form. A list of the real ones would give away what is hidden. */
const NAME_RULE = 'thing ::= [a-z]{1,24} " " [1-9] [0-9]?';

/** What the player is told, with the commands as this game words them. */
export function instructionsFor(game: Game): string {
  const word = ({ type }: Slot) => type.toUpperCase();
  const forms = game.commands.map((command) => partsOf(command).map((part) => (isSlot(part) ? word(part) : part)));
  return [
    "You are doing a household task in a text game. The commands are:",
    ...new Set(forms.map((form) => form.join(""))),
    'Give each name with its number, as in "shelf 2". Go to a receptacle before you use it, and open it if it is closed. You can carry one object at a time. The game ends by itself when the task is done.',
  ].join("\n");
}

/** GBNF for any command, whether or not it applies. It spells out only names that the opening text gives. */
export function commandGrammar({ commands, entities, opening }: Game): string {
  const listed = new Set(opening.match(/\b[a-z]{1,24} \d+/g));
  const forms = commands.map(partsOf);
  const types = new Set(forms.flatMap((form) => form.filter(isSlot).map(({ type }) => type)));
  const known = [...types]
    .map((type) => ({ type, names: [...entities.ofType(type)].map(entities.nameOf).sort() }))
    .filter(({ names }) => names.length > 0 && names.every((name) => listed.has(name)));

  const literal = (text: string) => JSON.stringify(text);
  const rules = new Map(known.map(({ type }, i) => [type, `listed-${i}`]));
  const ruleFor = ({ type }: Slot) => rules.get(type) ?? "thing";
  const actions = forms.map((form) => form.map((part) => (isSlot(part) ? ruleFor(part) : literal(part))).join(" "));
  const lists = known.map(({ names }, i) => `listed-${i} ::= ${names.map(literal).join(" | ")}`);
  return [`action ::= ${[...new Set(actions)].join(" | ")}`, ...lists, NAME_RULE].join("\n");
}

function isSlot(part: string | Slot): part is Slot {
  return typeof part !== "string";
}
