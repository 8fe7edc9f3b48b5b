import type { Limits } from "../../jobs/api.ts";

/** A batch's budget, which counts what its earlier attempts spent. */
export function LimitFields({ maxCost, maxCalls }: Limits) {
  return (
    <>
      <label>
        Most money in all ($)
        <input name="maxCost" type="number" min="0" step="any" defaultValue={maxCost} />
      </label>
      <label>
        Most calls in all
        <input name="maxCalls" type="number" min="0" step="1" defaultValue={maxCalls} />
      </label>
    </>
  );
}

export function limitsIn(form: HTMLFormElement): Limits {
  const data = new FormData(form);
  const limit = (name: keyof Limits) => (data.get(name) ? Number(data.get(name)) : undefined);
  return { maxCost: limit("maxCost"), maxCalls: limit("maxCalls") };
}
