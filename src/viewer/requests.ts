import type { HonoRequest } from "hono";
import { z } from "zod";
import { SETTINGS } from "../config/settings.ts";
import { CoppiceError } from "../core/errors.ts";

const formFields = Object.entries(SETTINGS).flatMap(([name, { form }]) =>
  form
    ? [
        [
          name,
          z
            .string()
            .max(10_000, { abort: true })
            .regex(form.accepts, `${form.refusal} Give any other to coppice view.`)
            .optional(),
        ] as const,
      ]
    : [],
);

export const QUESTION = z.strictObject({
  ...Object.fromEntries(formFields),
  question: z.string().refine((text) => text.trim() !== "", "Write a question first."),
});

export const EDIT = z.strictObject({ thought: z.string().min(1), text: z.string() });

export async function bodyOf<T>(request: HonoRequest, schema: z.ZodType<T>): Promise<T> {
  const json = await request.json().catch(() => {
    throw new CoppiceError("input", "The request's body is not JSON.");
  });
  const { data, error } = schema.safeParse(json);
  if (!error) return data;
  const problems = error.issues.map(({ code, path, message }) =>
    code === "invalid_type" && path.length > 0 ? `${path.join(".")}: ${message}.` : message,
  );
  throw new CoppiceError("input", problems.join(" "));
}
