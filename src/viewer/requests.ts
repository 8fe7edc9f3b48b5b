import type { HonoRequest } from "hono";
import { z } from "zod";
import { CoppiceError } from "../core/errors.ts";

/** Words, numbers and brackets. A file, a module, a URL or a provider's model needs a dot, a slash or a colon. */
const isPlainSpec = (spec: string): boolean => /^[\w\s(),=-]+$/.test(spec.replaceAll(/(?<==)\s*\d*\.\d+\b/g, "0"));

export const QUESTION = z.strictObject({
  question: z.string().refine((text) => text.trim() !== "", "Write a question first."),
  method: z
    .string()
    .refine(isPlainSpec, "A method asked for here cannot name a file, a URL or a provider. Give that to coppice view.")
    .optional(),
  task: z
    .string()
    .regex(/^[a-z\d]+$/, "A task asked for here is the name of a built-in one. Give any other to coppice view.")
    .optional(),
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
