import type { HonoRequest, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { z } from "zod";
import { CoppiceError } from "../core/errors.ts";

export function limitBody(megabytes: number, advice = ""): MiddlewareHandler {
  return bodyLimit({
    maxSize: megabytes * 1_000_000,
    onError: (c) => c.json({ error: `A request may hold ${megabytes} MB at most. ${advice}`.trim() }, 413),
  });
}

export async function bodyOf<T>(request: HonoRequest, schema: z.ZodType<T>): Promise<T> {
  const json = await request.json().catch(() => {
    throw new CoppiceError("input", "The request's body is not JSON.");
  });
  return checked(json, schema);
}

export function checked<T>(value: unknown, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const problems = error.issues.map(({ code, path, message }) =>
    code === "invalid_type" && path.length > 0 ? `${path.join(".")}: ${message}.` : message,
  );
  throw new CoppiceError("input", problems.join(" "));
}
