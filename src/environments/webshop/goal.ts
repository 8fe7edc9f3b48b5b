import { z } from "zod";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import { SAMPLE_GOALS } from "./sample-goals.ts";

const FAULTS_SHOWN = 5;

const words = z.array(z.string().trim().toLowerCase().min(1));

/** One of WebShop's human goals, with the id of the product that it was written for. */
const goalSchema = z.object({
  asin: z.string().trim().min(1),
  instruction: z.string().trim().min(1),
  instruction_attributes: words,
  instruction_options: words.default([]),
  /** The price ceiling. Without it, one is drawn as the original does. */
  price_upper: z.number().positive().nullish(),
});

/** What the model never sees. With neither part, the shopper follows the question and nothing is scored. */
const hiddenSchema = z.strictObject({ goal: goalSchema.optional(), session: z.int().min(0).optional() });

export type Goal = z.output<typeof goalSchema>;
type HiddenGoal = z.output<typeof hiddenSchema>;

/** Reads a session of the server (`7` or `fixed_7`), a built-in goal (`sample_7`), a goal in JSON, or an instruction. */
export function loadProblem(given: string): { question: string; world: HiddenGoal } {
  const text = given.trim();
  const session = sessionIn(text);
  if (session !== undefined) return { question: `WebShop session fixed_${session}`, world: { session } };
  const written = /^sample_\d+$/.test(text) ? sampleGoal(text) : /^[{[]/.test(text) ? parsed(text) : undefined;
  if (written === undefined) return { question: text, world: {} };
  const goal = readGoal(written);
  return { question: goal.instruction, world: { goal } };
}

export function sessionIn(text: string): number | undefined {
  const digits = /^(?:fixed_)?(\d{1,9})$/.exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function readGoal(value: unknown): Goal {
  return checked(goalSchema, value, "a WebShop goal");
}

export function readHidden(world: unknown): HiddenGoal {
  return checked(hiddenSchema, world ?? {}, "a WebShop world of { goal } or { session }");
}

function checked<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const issues = result.error.issues.slice(0, FAULTS_SHOWN);
  const faults = issues.map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": "));
  throw new CoppiceError("input", `As ${what}, this needs correcting (${faults.join("; ")}).`);
}

function sampleGoal(name: string): unknown {
  const goal = SAMPLE_GOALS[Number(name.slice("sample_".length))];
  if (goal) return goal;
  throw new CoppiceError(
    "input",
    `There is no goal ${name}. Choose from sample_0 to sample_${SAMPLE_GOALS.length - 1}.`,
  );
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const advice = "Give one goal, or run a file of goals with `coppice eval`.";
    throw new CoppiceError("input", `This WebShop goal is not valid JSON (${messageOf(error)}). ${advice}`);
  }
}
