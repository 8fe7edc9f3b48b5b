import type { Model, Reply, SampleOptions } from "../../core/model.ts";
import { withSample } from "./budget-guard.ts";

/** Waits until these samples may be drawn, and resolves to the function to call as each of them ends. */
type Admission = (model: Model, options: SampleOptions) => Promise<() => void>;

/** Gives a function that makes a model wait for `admit` before each draw. */
export function admittedBy(admit: Admission): (model: Model) => Model {
  return (model) =>
    withSample(model, (request, options) => {
      const admitted = admit(model, options);
      const started = admitted.then(() => model.sample(request, options));
      return options.seeds.map(async (_, index) => {
        try {
          return await ((await started)[index] as Promise<Reply>);
        } finally {
          (await admitted)();
        }
      });
    });
}

/**
 * Holds models that each allow `size` requests in flight to `size` between them. One model alone is never held back.
 * Beside another, each call counts as a request, since only the model knows how many calls a request can carry.
 */
export function sharedRequests(size: number): (model: Model) => Model {
  const calls = new Map<string, number>();
  const waiting: { readonly id: string; readonly count: number; readonly start: () => void }[] = [];
  const add = (id: string, count: number) => calls.set(id, (calls.get(id) ?? 0) + count);

  function fits(id: string, count: number): boolean {
    let requests = Math.min(size, (calls.get(id) ?? 0) + count);
    for (const [other, open] of calls) if (other !== id) requests += Math.min(size, open);
    return requests <= size;
  }

  function pump(): void {
    for (let first = waiting[0]; first && fits(first.id, first.count); first = waiting[0]) {
      waiting.shift();
      add(first.id, first.count);
      first.start();
    }
  }

  return admittedBy(async ({ id }, { seeds }) => {
    await new Promise<void>((start) => {
      waiting.push({ id, count: seeds.length, start });
      pump();
    });
    return () => {
      add(id, -1);
      pump();
    };
  });
}
