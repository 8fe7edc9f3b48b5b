import { jsonValues } from "../../../answers/typed/json.ts";
import { isRecord } from "../../../core/json.ts";
import type { Context, Step } from "../../../core/method.ts";
import type { Message } from "../../../core/model.ts";
import type { Thought } from "../../../core/thought.ts";
import { clip } from "../../prompts.ts";
import type { QuestionSlot } from "../question-slot.ts";
import { planRequest, toPlan, toRepairPlan } from "./prompts.ts";
import { type Plan, readPlan } from "./schema.ts";

/** How much of a bad plan is shown back to the model. */
const QUOTED = 2000;

type Draft = { readonly plan: Plan } | { readonly error: string; readonly text: string };

/** Has the model plan `question`. A bad plan is repaired once, and stays in the graph as the parent of its repair. */
export async function askForPlan(cx: Context, slot: QuestionSlot, from: Thought, question: string) {
  const request = planRequest(cx.task, slot.pose(toPlan(question)));
  const parse: Step<unknown, Draft>["parse"] = ({ text, finish }) => {
    const values = jsonValues(text);
    const reading = readPlan(values.find(isRecord) ?? (values[0] && { steps: values[0] }), "model");
    if ("plan" in reading) return [reading];
    return [{ error: finish === "length" ? "It was too long." : reading.error, text: clip(text, QUOTED) }];
  };
  const [first] = await cx.generate(from, { name: "draft plan", partial: true, prompt: () => request, parse });
  if (!first || "plan" in first.value) return first;

  const complaint: Message[] = [
    { role: "assistant", content: first.value.text || "(nothing)" },
    { role: "user", content: toRepairPlan(first.value.error) },
  ];
  const prompt = () => ({ ...request, messages: [...request.messages, ...complaint] });
  const [repaired] = await cx.refine(first, { name: "repair plan", partial: true, prompt, parse });
  return repaired ?? first;
}
