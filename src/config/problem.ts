import { z } from "zod";
import { checkOffer } from "../answers/tool-calls/calls.ts";
import { asCoppiceError, CoppiceError } from "../core/errors.ts";
import { DEEPEST_JSON, isTooDeep } from "../core/json.ts";
import { type Message, textOf } from "../core/model.ts";
import { type Problem, questionOf, type Task } from "../core/task.ts";
import { MAX_PROBLEM_BYTES } from "../files/problem.ts";

const ISSUES_SHOWN = 5;

export type ProblemInput = string | readonly Message[] | Problem;

const part = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("image"), url: z.string(), detail: z.string().optional(), name: z.string().optional() }),
]);

const problemSchema = z.object({
  messages: z.array(
    z.discriminatedUnion("role", [
      z.strictObject({ role: z.literal("system"), content: z.string() }),
      z.strictObject({ role: z.literal("user"), content: z.union([z.string(), z.array(part)]) }),
      z.strictObject({
        role: z.literal("assistant"),
        content: z.string(),
        toolCalls: z.array(z.object({ id: z.string(), name: z.string(), arguments: z.string() })).optional(),
        opaque: z.json().optional(),
      }),
      z.strictObject({ role: z.literal("tool"), toolCallId: z.string(), content: z.string() }),
    ]),
  ),
  tools: z
    .array(
      z.object({ name: z.string(), description: z.string().optional(), parameters: z.record(z.string(), z.json()) }),
    )
    .optional(),
  toolChoice: z.union([z.literal("required"), z.object({ name: z.string() })]).optional(),
  oneCall: z.boolean().optional(),
  world: z.json().optional(),
});

function toProblem(input: ProblemInput): Problem {
  const problem =
    typeof input === "string" ? { messages: [{ role: "user" as const, content: input }] } : checked(input);
  const bytes = problem.messages.reduce((sum, message) => sum + Buffer.byteLength(textOf(message)), 0);
  if (bytes > MAX_PROBLEM_BYTES) {
    throw new CoppiceError("input", `The problem has ${bytes} bytes of text, and the limit is 2 MB. Split it up.`);
  }
  const asks = ({ role, content }: Message) =>
    role === "user" && (typeof content === "string" ? content.trim() : content).length > 0;
  if (!problem.messages.some(asks)) throw new CoppiceError("input", "The problem is empty. Give a question.");
  checkOffer(problem);
  return problem;
}

/** The problem as this task takes it. The task may refuse a question that is not of its form. */
export function problemFor(task: Task, input: ProblemInput): Problem {
  const { environment } = task;
  const given = toProblem(input);
  if (given.tools?.length && task.check) {
    const advice = "Leave the tools out, or use a task with no check.";
    throw new CoppiceError("input", `The check of the task ${task.name} cannot judge a call to your tools. ${advice}`);
  }
  try {
    const loaded = given.world === undefined ? environment?.load?.(questionOf(given)) : undefined;
    const problem = loaded ? { ...toProblem(loaded.question), world: loaded.world } : given;
    task.validate?.(questionOf(problem));
    environment?.open(questionOf(problem), problem.world);
    return problem;
  } catch (error) {
    throw asCoppiceError(error, "input");
  }
}

function checked(input: Exclude<ProblemInput, string>): Problem {
  if (isTooDeep(input)) {
    throw new CoppiceError("input", `The problem nests more than ${DEEPEST_JSON} deep. Flatten its tools' schemas.`);
  }
  const { data, error } = problemSchema.safeParse(Array.isArray(input) ? { messages: input } : input);
  if (data) return data;
  const faults = z.prettifyError({ issues: error.issues.slice(0, ISSUES_SHOWN) });
  throw new CoppiceError("input", `A problem is a string or a list of messages.\n${faults}`);
}
