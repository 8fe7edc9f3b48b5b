import { z } from "zod";
import { CoppiceError } from "../core/errors.ts";
import type { Method, ModelRef } from "../core/method.ts";
import { unknownName } from "../core/suggest.ts";
import { checkInner, checkPairing, type Pairing, type Particular } from "./pairing.ts";

const isMethod = (value: unknown) => typeof value === "function";
const isModel = (value: unknown) => typeof value === "string" || (Object(value) === value && !Array.isArray(value));
const oneOrMore = (is: (value: unknown) => boolean) => (value: unknown) =>
  Array.isArray(value) ? value.length > 0 && value.every(is) : is(value);

/** The kinds of option that methods share. */
export const option = {
  count: z.int().min(1).max(100_000),
  share: z.number().min(0).max(1),
  temperature: z.number().min(0).max(2),
  method: z.custom<Method>(isMethod, "expected a method"),
  methods: z.custom<Method | readonly Method[]>(oneOrMore(isMethod), "expected a method, or a list of them"),
  model: z.custom<ModelRef>(isModel, "expected a model"),
  models: z.custom<ModelRef | readonly ModelRef[]>(oneOrMore(isModel), "expected a model, or a list of them"),
};

type Options<Shape extends z.ZodRawShape> = z.ZodObject<Shape, z.core.$strict>;

/** Makes a method from its options. The catalog reads `definition` to do the same from a spec. */
export interface MethodFactory<Input = never> {
  (options?: Input): Method;
  readonly definition: { readonly name: string; readonly options: z.ZodRawShape };
}

/** Whether an option is of this kind, under any `optional` or `default`. */
export function isKind(schema: unknown, kind: z.ZodType): boolean {
  return (
    schema === kind ||
    ((schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) && isKind(schema.unwrap(), kind))
  );
}

/** Gives a method checked options, and a spec that names exactly the options that were set. */
export function defineMethod<Shape extends z.ZodRawShape>(
  name: string,
  shape: Shape,
  build: (options: z.output<Options<Shape>>) => Particular,
): MethodFactory<z.input<Options<Shape>>> {
  const schema = z.strictObject(shape);
  const factory = (options: object = {}): Method => {
    if (typeof options !== "object" || options === null) {
      throw new CoppiceError("input", `${name} takes an object of options, not ${inSpec(options)}.`);
    }
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    const stray = given.find(([key]) => !Object.hasOwn(shape, key));
    if (stray) throw unknownName(`${name} option`, stray[0], Object.keys(shape));
    const parsed = schema.safeParse(Object.fromEntries(given));
    if (!parsed.success) throw badOption(name, parsed.error, Object.fromEntries(given));
    const built = build(parsed.data);
    // Tools may come as a record. Once checked they are a list, in which each has its name.
    const checked: Record<string, unknown> = parsed.data;
    const set = given.map(([key, value]) => [key, key === "tools" ? checked.tools : value] as const);
    const settings = set.map(([key, value]) => `${key}=${inSpec(value)}`).join(",");
    const models = set.flatMap(([key, value]): readonly ModelRef[] =>
      isKind(shape[key], option.model) || isKind(shape[key], option.models)
        ? [value].flat()
        : [value].flat().flatMap((one) => one.models ?? []),
    );
    // A wrapper, since `build` may hand back a method that is in use elsewhere.
    const method: Method = async (cx, problem) => {
      // The outermost method checks for all that are inside it.
      if (!cx.inner) checkPairing(method, { task: cx.task, inner: false, hasKnowledge: cx.knowledge !== undefined });
      return built(cx, problem);
    };
    const spec = settings ? `${name}(${settings})` : name;
    const inner = given.flatMap(([, value]) => value).filter((value) => typeof value === "function");
    const acts = built.acts ?? inner.some((one: Method) => one.acts !== false);
    const validate = built.validate ?? ((pairing: Pairing) => checkInner(inner, pairing));
    return Object.assign(method, { spec, acts, validate, models: [...new Set([...models, ...(built.models ?? [])])] });
  };
  return Object.assign(factory, { definition: { name, options: shape } });
}

function badOption(method: string, { issues: [issue] }: z.ZodError, given: Record<string, unknown>): CoppiceError {
  const key = String(issue?.path[0]);
  const value = given[key];
  if (value === undefined)
    return new CoppiceError("input", `${method} needs its "${key}" option: ${method}(${key}=…).`);
  if (issue?.code === "invalid_value")
    return unknownName(`${key} for ${method}`, String(value), issue.values.map(String));
  return new CoppiceError("input", `${method} cannot take ${key}=${inSpec(value)}: ${issue?.message.toLowerCase()}.`);
}

function inSpec(value: unknown): string {
  if (typeof value === "string")
    return /^[^\s(),="']+$/.test(value) ? value : `"${value.replaceAll(/["\\]/g, "\\$&")}"`;
  if (Array.isArray(value)) return `(${value.map(inSpec).join(",")})`;
  if (Object(value) !== value) return String(value);
  const { spec, modelId, name } = value as { spec?: string; modelId?: string; name?: unknown };
  // A model's options may hold an AI SDK model as their name.
  if (Object(name) === name) return inSpec(name);
  return spec ?? String(modelId || name || "custom");
}
