import { CoppiceError } from "../core/errors.ts";
import type { Method } from "../core/method.ts";
import { unknownName } from "../core/suggest.ts";
import type { Task } from "../core/task.ts";
import { bestOf } from "../methods/best-of.ts";
import { cot, io } from "../methods/chain.ts";
import { isKind, type MethodFactory, option } from "../methods/define.ts";
import { escalate } from "../methods/escalate.ts";
import { fot } from "../methods/fot/index.ts";
import { got } from "../methods/got/index.ts";
import { mctsr } from "../methods/mctsr/index.ts";
import { checkPairing } from "../methods/pairing.ts";
import { reactThenSc, scThenReact } from "../methods/react/hybrids.ts";
import { act, react } from "../methods/react/index.ts";
import { augment } from "../methods/retrieval/augment.ts";
import { selfConsistency } from "../methods/self-consistency.ts";
import { tot } from "../methods/tot/index.ts";
import { parseSpec, type Spec } from "./spec.ts";

const METHODS: readonly MethodFactory[] = [
  io,
  cot,
  selfConsistency,
  bestOf,
  escalate,
  tot,
  got,
  mctsr,
  fot,
  augment,
  act,
  react,
  reactThenSc,
  scThenReact,
];

export const METHOD_NAMES = METHODS.map(({ definition }) => definition.name);

/** The method for a task: the given one where it can work, or else the default. */
export function methodFor(task: Task, given: Method | string | undefined, hasKnowledge?: boolean): Method {
  const { tools, environment } = task;
  const plain = hasKnowledge ? "augment(method=self-consistency)" : undefined;
  const method = resolveMethod(given ?? (environment || tools?.length ? "react" : plain));
  checkPairing(method, { task, inner: false, hasKnowledge });
  return method;
}

export function resolveMethod(method: Method | string = "self-consistency"): Method {
  if (typeof method === "string") return build(parseSpec(method));
  if (typeof method !== "function") throw new CoppiceError("input", "A method is a spec or a function.");
  // A factory that was passed without being called.
  return METHODS.find((factory: unknown) => factory === method)?.() ?? method;
}

function build({ name, options = new Map() }: Spec): Method {
  const factory = METHODS[METHOD_NAMES.indexOf(name)];
  if (!factory) throw unknownName("method", name, METHOD_NAMES);
  const values = [...options].map(([key, value]) => {
    const kind = factory.definition.options[key];
    if (isKind(kind, option.methods)) return [key, value.items?.map(build) ?? build(value)];
    if (value.items && kind && !isKind(kind, option.models)) {
      throw new CoppiceError("input", `${name}'s ${key} is one value, not a list in brackets.`);
    }
    if (isKind(kind, option.method)) return [key, build(value)];
    if (kind && (value.items ?? [value]).some((one) => one.options)) {
      throw new CoppiceError("input", `${name}'s ${key} is a plain value, with no brackets.`);
    }
    if (isKind(kind, option.models)) return [key, value.items?.map((item) => item.name) ?? value.name];
    return [key, isKind(kind, option.model) ? value.name : plain(value.name)];
  });
  return factory(Object.fromEntries(values) as never);
}

function plain(word: string): string | number | boolean {
  if (word === "true" || word === "false") return word === "true";
  return /^-?(\d+(\.\d*)?|\.\d+)(e-?\d+)?$/i.test(word) ? Number(word) : word;
}
