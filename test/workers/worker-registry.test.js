import { expect, onTestFinished, test, vi } from "vitest";
import { openWorkerRegistry } from "../../src/workers/coordinator/worker-registry.ts";

test("a bad key ends the job only once a sound worker has had time to join", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const fail = vi.fn();
  const registry = openWorkerRegistry({ job: { fail }, stallMs: 60_000, shown: "", say() {} });
  const bad = JSON.stringify({ name: "bad", beat: 1, slots: 0, problem: { message: "Refused.", code: "auth" } });
  const sound = JSON.stringify({ name: "sound", beat: 1, slots: 1 });

  for (const workerStatuses of [{}, { bad }, { bad, sound }, { bad }]) {
    registry.update(workerStatuses);
    vi.advanceTimersByTime(1500);
  }
  expect(fail).not.toHaveBeenCalled();
  registry.update({ bad });
  expect(fail).toHaveBeenCalledWith(expect.objectContaining({ code: "auth" }));
});
