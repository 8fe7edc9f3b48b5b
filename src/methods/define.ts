import { z } from "zod";
import { CoppiceError } from "../core/errors.ts";
import { defined, isRecord } from "../core/json.ts";
import type { Context, Method, ModelRef } from "../core/method.ts";
import { refuseUnknown, unknownName } from "../core/suggest.ts";
import type { Problem } from "../core/task.ts";
import type { Thought } from "../core/thought.ts";
import { checkMethod, checkTraits, type KnownTraits, type Traits, traitsOf } from "./traits.ts";

export interface MethodDefinition<Options extends z.ZodObject> {
  /** What a spec calls it. */
  readonly name: string;
  readonly options?: Options;
  /** Called once, when the method is made, so it may also refuse options that do not go together. */
  traits?(options: z.output<Options>): Traits;
  run(cx: Context, problem: Thought<Problem>, options: z.output<Options>): ReturnType<Method>;
}

/** Makes a method from its options. The catalog reads `definition` to do the same from a spec. */
export interface MethodFactory<Input = never> {
  (options?: Input): Method;
  readonly definition: { readonly name: string; readonly options: z.ZodRawShape; readonly source: string };
}

/** Zod calls a default that is a function to get its value, and a method is a function. */
const ZodReference = z.core.$constructor<z.ZodCustom>("ZodReference", (schema, def) => {
  z.ZodCustom.init(schema, def);
  const withDefault = (value: unknown) =>
    z._default(schema, () => called(typeof value === "function" && value.length === 0 ? value() : value));
  Object.defineProperty(schema, "default", { value: withDefault });
});

function reference<T>(kind: "method" | "model", mayBeList = false) {
  const isOne = (value: unknown) =>
    kind === "method" ? typeof value === "function" : typeof value === "string" || Object(value) === value;
  const fn = (value: unknown) =>
    Array.isArray(value) ? mayBeList && value.length > 0 && value.every(isOne) : isOne(value);
  const error = () => `expected a ${kind}${mayBeList ? ", or a list of them" : ""}`;
  return new ZodReference({ type: "custom", check: "custom", fn, error, params: { kind } }) as z.ZodCustom<T, T>;
}

/** The kinds of option that methods share. */
export const option = {
  count: z.int().min(1).max(100_000),
  share: z.number().min(0).max(1),
  temperature: z.number().min(0).max(2),
  method: reference<Method>("method"),
  methods: reference<Method | readonly Method[]>("method", true),
  model: reference<ModelRef>("model"),
  models: reference<ModelRef | readonly ModelRef[]>("model", true),
};

/** Whether an option holds methods or models, under any `optional`, `default` or `array`. */
export function kindOf(schema: z.core.$ZodType | undefined): "method" | "model" | undefined {
  const { params, innerType, element } = Object(schema?._zod.def);
  return params?.kind ?? (schema && kindOf(innerType ?? element));
}

export function isFactory(value: unknown): value is MethodFactory {
  return typeof value === "function" && "definition" in value;
}

/** A method that was passed without being called, as `cot` for `cot()`, has its defaults. */
export function called<T>(value: T): T {
  const one = (item: unknown) => (isFactory(item) ? item() : item);
  return (Array.isArray(value) ? value.map(one) : one(value)) as T;
}

/** Gives a method checked options, traits, and a spec that names exactly the options that were set. */
export function defineMethod<Options extends z.ZodObject = z.ZodObject<Record<never, never>>>(
  definition: MethodDefinition<Options>,
): MethodFactory<z.input<Options>> {
  checkDefinition(definition);
  const { name, options: schema = z.object({}), run } = definition;
  const shape: z.ZodRawShape = schema.shape;

  function factory(input: unknown = {}, problem?: Thought<Problem>): Method | ReturnType<Method> {
    // `cx.run(cot, problem)` runs it uncalled.
    if (problem?.id) return (factory() as Method)(input as Context, problem);
    if (typeof input !== "object" || input === null)
      throw new CoppiceError("input", `${name} takes an object of options, not ${inSpec(input)}.`);
    const set = Object.entries(defined(input));
    refuseUnknown(
      `${name} option`,
      set.map(([key]) => key),
      Object.keys(shape),
    );
    const given = Object.fromEntries(
      set.map(([key, value]) => [key, kindOf(shape[key]) === "method" ? called(value) : value]),
    );
    const { data, error } = schema.safeParse(given);
    if (error) throw badOption(name, error, given);
    const options = data as z.output<Options>;

    const method: Method = async (cx, problem) => {
      const { task, inner, knowledge } = cx;
      const hasCallerTools = !!problem.value.tools?.length;
      // A plain function that calls this method has not been checked before the run.
      if (!inner || hasCallerTools) checkMethod(method, { task, inner, hasKnowledge: !!knowledge, hasCallerTools });
      return run(cx, problem, options);
    };
    // Tools may come as a record, but only in the checked list does each have its name.
    const shown = (key: string) => (isRecord(given[key]) && Array.isArray(options[key]) ? options : given)[key];
    const settings = set.map(([key]) => `${key}=${inSpec(shown(key))}`).join(",");
    const declared = definition.traits && checkTraits(name, definition.traits(options));
    const traits = { ...withInner(declared, shape, options), name, given };
    const { acts, models } = traits;
    return Object.assign(method, { spec: settings ? `${name}(${settings})` : name, acts, models, traits });
  }
  return Object.assign(factory, { definition: { name, options: shape, source: String(run) } }) as MethodFactory<
    z.input<Options>
  >;
}

/** A definition with no `traits` may do anything, so `acts` and `retrieves` stay unknown. */
function withInner(declared: Traits | undefined, shape: z.ZodRawShape, options: Record<string, unknown>): KnownTraits {
  const ofKind = (kind: string) =>
    Object.keys(shape).flatMap((key) => (kindOf(shape[key]) === kind ? (options[key] ?? []) : []));
  const inner = [...new Set([...(ofKind("method") as Method[]), ...called(declared?.inner ?? [])])];
  const parts = inner.map(traitsOf);
  const may = (trait: "acts" | "retrieves") =>
    declared?.[trait] || parts.some((part) => part[trait] !== false) || (declared && false);
  const models = [ofKind("model") as ModelRef[], declared?.models ?? [], ...parts.map((part) => part.models ?? [])];
  return { ...declared, inner, acts: may("acts"), retrieves: may("retrieves"), models: [...new Set(models.flat())] };
}

function checkDefinition(definition: unknown): void {
  const refuse = (advice: string) => new CoppiceError("input", `defineMethod ${advice}.`);
  const fields = ["name", "options", "traits", "run"];
  if (!isRecord(definition)) throw refuse(`takes one object: { ${fields.join(", ")} }`);
  refuseUnknown("field of a method", Object.keys(definition), fields);
  const { name, options, traits, run } = definition;
  if (typeof name !== "string" || !/^\p{L}[\p{L}\d_-]*$/u.test(name)) {
    throw refuse('needs a "name" that a spec can hold: a letter, then letters, digits, "-" or "_"');
  }
  if (options !== undefined && !(options instanceof z.ZodObject)) {
    throw refuse(`takes the "options" of ${name} as z.object({ … }), from zod 4`);
  }
  if (traits !== undefined && typeof traits !== "function") {
    throw refuse(`takes the "traits" of ${name} as a function: (options) => ({ … })`);
  }
  if (typeof run !== "function") throw refuse(`needs a "run" for ${name}: async (cx, problem, options) => …`);
}

function badOption(method: string, { issues: [issue] }: z.ZodError, given: Record<string, unknown>): CoppiceError {
  if (!issue?.path.length) return new CoppiceError("input", `${method} cannot take these options: ${issue?.message}.`);
  const key = String(issue.path[0]);
  const value = given[key];
  if (value === undefined)
    return new CoppiceError("input", `${method} needs its "${key}" option: ${method}(${key}=…).`);
  if (issue.code === "invalid_value")
    return unknownName(`${key} for ${method}`, String(value), issue.values.map(String));
  return new CoppiceError("input", `${method} cannot take ${key}=${inSpec(value)}: ${issue.message.toLowerCase()}.`);
}

function inSpec(value: unknown, depth = 0): string {
  if (typeof value === "string")
    return /^[^\s(),="']+$/.test(value) ? value : `"${value.replaceAll(/["\\]/g, "\\$&")}"`;
  if (Array.isArray(value)) return `(${depth < 4 ? value.map((item) => inSpec(item, depth + 1)).join(",") : "…"})`;
  if (Object(value) !== value) return String(value);
  const { spec, modelId, name } = value as { spec?: string; modelId?: string; name?: unknown };
  // A model's options may hold an AI SDK model as their name.
  if (Object(name) === name) return inSpec(name);
  return spec ?? String(modelId || name || "custom");
}
