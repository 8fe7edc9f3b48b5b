import { z } from "zod";
import { CoppiceError } from "../core/errors.ts";
import type { Retriever } from "../core/knowledge.ts";
import type { Method } from "../core/method.ts";
import { unknownName } from "../core/suggest.ts";
import type { Task } from "../core/task.ts";
import { agree } from "../methods/agree.ts";
import { bestOf } from "../methods/best-of.ts";
import { cot, io } from "../methods/chain.ts";
import { called, isFactory, kindOf, type MethodFactory } from "../methods/define.ts";
import { escalate } from "../methods/escalate.ts";
import { fot } from "../methods/fot/index.ts";
import { got } from "../methods/got/index.ts";
import { mctsr } from "../methods/mctsr/index.ts";
import { nearest } from "../methods/nearest.ts";
import { program } from "../methods/program/index.ts";
import { reactThenSc, scThenReact } from "../methods/react/hybrids.ts";
import { act, react } from "../methods/react/index.ts";
import { augment } from "../methods/retrieval/augment.ts";
import { cite } from "../methods/retrieval/cite.ts";
import { selfConsistency } from "../methods/self-consistency.ts";
import { tot } from "../methods/tot/index.ts";
import { checkMethod } from "../methods/traits.ts";
import { parseSpec, type Spec } from "./spec.ts";

const METHODS: readonly MethodFactory[] = [
  io,
  cot,
  program,
  selfConsistency,
  bestOf,
  escalate,
  agree,
  tot,
  got,
  mctsr,
  fot,
  augment,
  cite,
  nearest,
  act,
  react,
  reactThenSc,
  scThenReact,
];

/** The user's own methods, which specs may name beside ours. */
export type CustomMethods = readonly MethodFactory[];

/** Whether this is one of ours, uncalled. */
export function isBuiltIn(method: unknown): boolean {
  return METHODS.some((factory) => factory === method);
}

/** Every method that a spec can name. */
export function methodCatalog(custom: CustomMethods = []): ReadonlyMap<string, MethodFactory> {
  if (!Array.isArray(custom) || !custom.every(isFactory)) {
    throw new CoppiceError("input", '"methods" is a list of what defineMethod returns, uncalled: methods: [mine].');
  }
  const catalog = new Map<string, MethodFactory>();
  for (const factory of new Set([...METHODS, ...custom])) {
    const { name } = factory.definition;
    if (catalog.has(name)) throw new CoppiceError("input", `Two methods are named "${name}". Rename yours.`);
    catalog.set(name, factory);
  }
  return catalog;
}

/** The method for a task: the given one where it can work, or else the default. */
export function methodFor(
  task: Task,
  given: Method | string | undefined,
  knowledge?: Retriever,
  custom?: CustomMethods,
  hasExamples?: boolean,
): Method {
  const method = resolveMethod(given ?? defaultMethod(task, knowledge, hasExamples), custom);
  checkMethod(method, { task, inner: false, hasKnowledge: knowledge !== undefined, hasExamples });
  return method;
}

function defaultMethod({ tools, environment, answer }: Task, knowledge?: Retriever, hasExamples?: boolean): Method {
  if (tools?.some(({ passagesIn }) => passagesIn)) return cite({ method: react() });
  if (environment || tools?.length) return react();
  if (knowledge) return (knowledge.ofDocuments ? cite : augment)({ method: selfConsistency() });
  return hasExamples && answer.kind === "label" ? nearest() : selfConsistency();
}

export function resolveMethod(method: Method | string = selfConsistency(), custom?: CustomMethods): Method {
  const catalog = methodCatalog(custom);
  if (typeof method === "string") return build(parseSpec(method), catalog);
  if (typeof method !== "function") throw new CoppiceError("input", "A method is a spec or a function.");
  return called(method);
}

/** Whether its spec alone gives the same method again. */
export function hasWholeSpec({ spec, models = [] }: Method, custom?: CustomMethods): boolean {
  try {
    return (
      spec !== undefined && resolveMethod(spec, custom).spec === spec && models.every((one) => typeof one === "string")
    );
  } catch {
    return false;
  }
}

function build({ name, options = new Map() }: Spec, catalog: ReadonlyMap<string, MethodFactory>): Method {
  const factory = catalog.get(name);
  if (!factory) throw unknownName("method", name, [...catalog.keys()]);
  const values = [...options].map(([key, value]: [string, Spec]) => {
    const { options: shape } = factory.definition;
    const schema = Object.hasOwn(shape, key) ? shape[key] : undefined;
    if (!schema) throw unknownName(`${name} option`, key, Object.keys(shape));
    const items = value.items ?? [value];
    const holdsMethods = kindOf(schema) === "method";
    if (!holdsMethods && items.some((item) => item.options)) {
      throw new CoppiceError("input", `${name}'s ${key} is a plain value, with no brackets.`);
    }
    // A word may be text, a number or a list of one, and only the option's schema says which.
    const words = items.map((item) => item.name);
    const lists: unknown[][] = holdsMethods ? [items.map((item) => build(item, catalog))] : [words.map(plain), words];
    const readings = value.items ? lists : [...lists.flat(), ...lists];
    const fits = (reading: unknown) => z.safeParse(schema, reading).success;
    const reading = readings.find(fits);
    if (reading === undefined && value.items && lists.some(([first]) => fits(first))) {
      throw new CoppiceError("input", `${name}'s ${key} is one value, not a list in brackets.`);
    }
    return [key, reading ?? readings[0]];
  });
  return factory(Object.fromEntries(values) as never);
}

function plain(word: string): string | number | boolean {
  if (word === "true" || word === "false") return word === "true";
  return /^-?(\d+(\.\d*)?|\.\d+)(e-?\d+)?$/i.test(word) ? Number(word) : word;
}
