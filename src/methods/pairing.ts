import { CoppiceError } from "../core/errors.ts";
import type { Method } from "../core/method.ts";
import { mustBePlayed, type Task } from "../core/task.ts";

/** What a method is asked to run with. */
export interface Pairing {
  readonly task: Task;
  /** Another method starts it, any number of times. */
  readonly inner: boolean;
  /** Whether the run has a knowledge base. Left out where that is not known yet. */
  readonly hasKnowledge?: boolean;
}

/** A method that can tell beforehand what it cannot run with. A method of the user's does not say. */
export interface Particular extends Method {
  /** Throws when this method, or one inside it, cannot work, even if a run would come to that one late or never. */
  readonly validate?: (pairing: Pairing) => void;
}

/** Refuses a pairing that cannot work, with the reason, so that nothing is spent on it. */
export function checkPairing(method: Particular, pairing: Pairing): void {
  const { task } = pairing;
  if (mustBePlayed(task) && method.acts === false) {
    throw new CoppiceError("input", `${task.name} has to be played, and ${method.spec} never acts. Use react or act.`);
  }
  method.validate?.(pairing);
}

/** The same for the methods that another starts. */
export function checkInner(methods: readonly Method[], pairing: Pairing): void {
  for (const method of methods) checkPairing(method, { ...pairing, inner: true });
}

/** Gives a method a `validate` of its own, which then answers for the methods inside it too. */
export function validated(validate: (pairing: Pairing) => void, method: Method): Particular {
  return Object.assign(method, { validate });
}
