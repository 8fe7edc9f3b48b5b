import { isDeepStrictEqual } from "node:util";
import { canonical } from "../../core/json.ts";
import type { AnswerType, Stated } from "../../core/task.ts";
import { isCalls } from "../tool-calls/calls.ts";
import { withUnit } from "../values/quantity.ts";

/** A user's own word on which answers are the same. */
export type Sameness<A> = Partial<Pick<AnswerType<A>, "same" | "key">>;

export interface Compare<A> {
  (a: Stated<A>, b: Stated<A>): boolean | Promise<boolean>;
  readonly question?: string;
}

/** The type with a user's `same` or `key` in place of all that it knew about comparing. */
export function withSameness<A>(type: Omit<AnswerType<A>, "same">, { same, key }: Sameness<A>): AnswerType<A> {
  const bothWays: AnswerType<A>["same"] = async (a, b, question) =>
    Boolean((await same?.(a, b, question)) && (await same?.(b, a, question)));
  return { ...type, same: bothWays, key, isUsers: true };
}

/** Compares answers to one question, and asks the task at most once about each. One that it throws on stays apart. */
export function comparer<A>(type: AnswerType<A>, question: string, onError: (error: unknown) => void): Compare<A> {
  if (!type.isUsers) {
    const compare: Compare<A> = (a, b) =>
      isCalls(a.answer) || isCalls(b.answer)
        ? canonical(a.answer) === canonical(b.answer)
        : type.same(withUnit(a) as A, withUnit(b) as A, question);
    return Object.assign(compare, { question });
  }
  const known = new Map<string, Promise<unknown>>();
  function once(about: unknown, ask: () => unknown): Promise<unknown> {
    const result = known.get(canonical(about)) ?? Promise.resolve().then(ask).catch(onError);
    known.set(canonical(about), result);
    return result;
  }
  return async ({ answer: a }, { answer: b }) => {
    if (canonical(a) === canonical(b)) return true;
    if (isCalls(a) || isCalls(b)) return false;
    if (!type.key) return Boolean(await once([a, b].map(canonical).sort(), () => type.same(a, b, question)));
    const [x, y] = await Promise.all([a, b].map((answer) => once([answer], () => type.key?.(answer, question))));
    return x !== undefined && x !== null && !Number.isNaN(x) && isDeepStrictEqual(x, y);
  };
}
