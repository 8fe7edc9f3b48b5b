import { z } from "zod";
import { inOrder, MOST_OPERATIONS } from "../graph/order.ts";

/** The step name of the thought that holds a run's plan. */
export const PLAN_STEP = "plan";

const id = z.union([z.string().min(1), z.int()]);
const step = z.object({ id, question: z.string().trim().min(1), needs: z.array(id).default([]) });
const written = z.object({ name: z.string().optional(), steps: z.array(step) });
/** A person's slip in a field's name would otherwise drop a dependency. */
const saved = z.strictObject({ ...written.shape, steps: z.array(z.strictObject(step.shape)) });

/** Sub-problems, each with the ids of those whose results it needs. With none, the question is answered directly. */
export interface Plan {
  readonly name?: string;
  readonly steps: readonly {
    readonly id: string | number;
    readonly question: string;
    readonly needs?: readonly (string | number)[];
  }[];
}

export function readPlan(value: unknown, author: "model" | "person"): { plan: Plan } | { error: string } {
  // Counted before they are read, so that a huge plan is refused at once.
  const { steps } = Object(value);
  if (Array.isArray(steps) && steps.length > MOST_OPERATIONS) {
    return { error: `It has ${steps.length} steps, and the limit is 1,000.` };
  }
  const { data: plan, error } = (author === "model" ? written : saved).safeParse(value);
  if (!plan) {
    const [issue] = error.issues;
    return {
      error: `It must be {"steps": [{"id", "question", "needs"}]}. At ${issue?.path.join(".") || "the top"}: ${issue?.message}.`,
    };
  }
  const vertices = plan.steps.map(({ id, needs }) => ({ id: String(id), inputs: needs.map(String) }));
  const sorted = inOrder(vertices, "step");
  return "error" in sorted ? sorted : { plan };
}
