import { type CustomMethods, resolveMethod } from "../config/methods.ts";
import type { Method } from "../core/method.ts";
import { methodName } from "../core/run.ts";
import { type KnownTraits, methodsWithin, traitsOf } from "../methods/traits.ts";
import { badRequest } from "./errors.ts";

/** The method for a client's spec. It throws when that sets what only the operator may, or asks for more than `calls`. */
export function clientMethod(spec: string, calls: number, custom?: CustomMethods): Method {
  const method = resolveMethod(spec, custom);
  checkOptions(method);
  const traits = traitsOf(method);
  const asked = callsAsked(traits, usualTraits(traits.name, custom));
  if (asked <= calls) return method;
  const message = `${spec} asks for ${asked} calls, and the limit for one request is ${calls}. Ask for fewer.`;
  throw badRequest("model", message, "budget_exceeded");
}

/** Only what the client wrote is looked at, since a method's own defaults are the operator's choice. */
function checkOptions(method: Method): void {
  const { given = {}, operatorOnly = [] } = traitsOf(method);
  const reserved = operatorOnly.find((option) => Object.hasOwn(given, option));
  if (reserved) throw badRequest("model", `A request cannot set "${reserved}". The operator can, in a recipe.`);
  for (const value of Object.values(given).flat()) if (typeof value === "function") checkOptions(value as Method);
}

/** The outermost method's `usual` counts are left out, since it runs until the budget stops it. Those inside multiply. */
function callsAsked({ repeats, inner, given = {} }: KnownTraits, usual?: KnownTraits): number {
  const isUsual = repeats === usual?.repeats && !Object.values(given).includes(repeats);
  const usualSpecs = usual?.inner.map(({ spec }) => spec);
  const chosen = inner.filter((one) => !usualSpecs?.includes(one.spec) || Object.values(given).flat().includes(one));
  return ((!isUsual && repeats) || 1) * Math.max(1, ...chosen.map((one) => callsAsked(traitsOf(one))));
}

function usualTraits(name: string | undefined, custom?: CustomMethods): KnownTraits | undefined {
  try {
    return traitsOf(resolveMethod(name, custom));
  } catch {
    // It has an option with no default.
    return undefined;
  }
}

/** The part of a method that has no reply in which to call the client's tools. */
export function blindToTools(method: Method): string | undefined {
  const part = methodsWithin(method).find((one) => traitsOf(one).stepwise);
  return part && (part === method ? methodName(part) : `${methodName(part)}, inside ${methodName(method)},`);
}
