import { expect, onTestFinished, test, vi } from "vitest";
import { openRoster } from "../../src/workers/coordinator/roster.ts";

test("a bad key ends the job only once a sound worker has had time to join", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const fail = vi.fn();
  const roster = openRoster({ job: { fail }, stallMs: 60_000, shown: "", say() {} });
  const bad = JSON.stringify({ name: "bad", beat: 1, slots: 0, problem: { message: "Refused.", code: "auth" } });
  const sound = JSON.stringify({ name: "sound", beat: 1, slots: 1 });

  for (const presences of [{}, { bad }, { bad, sound }, { bad }]) {
    roster.update(presences);
    vi.advanceTimersByTime(1500);
  }
  expect(fail).not.toHaveBeenCalled();
  roster.update({ bad });
  expect(fail).toHaveBeenCalledWith(expect.objectContaining({ code: "auth" }));
});
