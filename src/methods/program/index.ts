import { z } from "zod";
import { withoutThinking } from "../../answers/reading/reply.ts";
import { isProse } from "../../answers/text.ts";
import { inDigits } from "../../answers/values/quantity.ts";
import { statedOf } from "../../answers/voting/vote.ts";
import { type Json, stringOrJson } from "../../core/json.ts";
import type { Context } from "../../core/method.ts";
import type { Message, ModelRequest, Reply } from "../../core/model.ts";
import type { Solution } from "../../core/result.ts";
import { type Problem, questionOf, type Task } from "../../core/task.ts";
import type { Thought } from "../../core/thought.ts";
import { defineMethod, option } from "../define.ts";
import { conversation, turns } from "../prompts.ts";
import { runInSandbox } from "./sandbox.ts";

/** A program that gave no answer. It stays in the graph as the parent of its repair. */
interface Faulty {
  readonly invalid: string;
  readonly error: string;
}

/** Program of thought (Chen et al., 2022): the model writes the working as code, and the sandbox works it out. */
export const program = defineMethod({
  name: "program",
  options: z.object({
    /** 0 is greedy decoding. The default is the model's own. */
    temperature: option.temperature.optional(),
  }),
  traits: () => ({ stepwise: true }),
  async run(cx, problem, { temperature }) {
    const request = { ...programRequest(cx.task, problem.value), temperature };
    const parse = async (reply: Reply) => [await outcomeOf(cx, problem.value, reply)];
    const [first] = await cx.generate(problem, { name: "program", prompt: () => request, parse });
    if (!first || "answer" in first.value) return first as Thought<Solution> | undefined;

    const complaint: Message[] = [
      { role: "assistant", content: first.value.invalid },
      { role: "user", content: `That program failed. ${first.value.error}\nSend the whole program again, corrected.` },
    ];
    const [repaired] = await cx.refine(first, {
      name: "repair",
      prompt: () => ({ ...request, messages: [...request.messages, ...complaint] }),
      async parse(reply) {
        const outcome = await outcomeOf(cx, problem.value, reply);
        if ("error" in outcome) throw new Error(outcome.error);
        return [outcome];
      },
    });
    return repaired;
  },
});

/** Whether the answer is likely to be worked out from numbers. */
export function suitsProgram({ answer: { kind } }: Task, problem: Problem): boolean {
  if (kind !== "auto") return kind === "number" || kind === "math";
  return /\d\D+\d/.test(inDigits(questionOf(problem).slice(-2_000)));
}

async function outcomeOf({ task }: Context, problem: Problem, reply: Reply): Promise<Solution | Faulty> {
  const written = withoutThinking(reply.text).trim();
  if (!written) throw new Error("The reply holds no program.");
  const code = withAnswer(codeIn(written));
  const outcome = await runInSandbox(code);
  if ("error" in outcome) return { invalid: written, error: outcome.error };
  const said = stated(task, outcome.value);
  const reading = await task.answer.read(said, questionOf(problem));
  if ("error" in reading) return { invalid: written, error: reading.error };
  const text = `\`\`\`js\n${code}\n\`\`\`\n${said}`;
  return { ...statedOf(reading), reply: { text, reasoning: reply.reasoning, outputTokens: reply.outputTokens } };
}

/** A program's result as a model would have written it, for the task to read. */
function stated({ answer }: Task, value: Json): string {
  if (answer.kind === "json") return JSON.stringify(value);
  return typeof value === "string" && isProse(value) ? answer.write(value) : `Answer: ${stringOrJson(value)}`;
}

/** The last block of JavaScript. A block that shows the program's output has another tag, or follows with none. */
function codeIn(reply: string): string {
  const blocks = [...reply.matchAll(/^[ \t]*```[ \t]*(\w*)[^\n]*\n([\s\S]*?)```/gm)];
  const block = blocks.findLast(([, tag = ""]) => /^(?:js|javascript)$/i.test(tag)) ?? blocks[0];
  return (block?.[2] ?? reply).trim();
}

/** A small model often names its result for what it is. A program that names no other gives the variable that it sets last. */
function withAnswer(code: string): string {
  const namesIn = (pattern: RegExp) => [...code.matchAll(pattern)].map(([, name]) => name);
  const declared = namesIn(/^(?:const|let|var) (\w+) =/gm);
  const assigned = namesIn(/(?<![\w.])(\w+) ?(?:[-+*/%]?=(?![=>])|\+\+|--|\.push\()/g);
  const last = assigned.findLast((name) => declared.includes(name));
  return !last || /\banswer\s*=|console\.log/.test(code) ? code : `${code}\nconst answer = ${last};`;
}

const INSTRUCTION =
  "Work the answer out with a short JavaScript program, and write nothing else. Name each quantity that the question gives, then derive the others one step at a time, and leave all arithmetic to the code. Put the result in a variable named answer. There are no imports, files or clock.";

const EXAMPLE = turns([
  "A school orders 7 boxes of 24 pencils at $3 a box. It hands a quarter of the pencils to the first grade, and 20 more than that to the second. How many pencils are left?",
  [
    "```js",
    "const boxes = 7;",
    "const pencilsPerBox = 24;",
    "const pencils = boxes * pencilsPerBox;",
    "const firstGrade = pencils / 4;",
    "const secondGrade = firstGrade + 20;",
    "// Asked: the pencils that are left",
    "const answer = pencils - firstGrade - secondGrade;",
    "```",
  ].join("\n"),
]);

const GRAMMAR = 'root ::= "```js\\n" ([^`] | "`" [^`])+ "```"';

function programRequest(task: Task, problem: Problem): ModelRequest {
  const { schema, labels } = task.answer;
  const names = labels?.(questionOf(problem)) ?? [];
  const form = schema
    ? `It must match this JSON Schema:\n${JSON.stringify(schema)}`
    : names.length > 0 && `It must be one of: ${names.join(", ")}`;
  const instructions = [task.instructions, INSTRUCTION, form].filter(Boolean).join("\n\n");
  return { messages: conversation({ ...task, instructions }, problem, form ? [] : EXAMPLE), grammar: GRAMMAR };
}
