import { afterEach, expect, test, vi } from "vitest";
import { withRepliesInView } from "../../src/cli/run-progress.ts";
import { statusLine } from "../../src/cli/status-line.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

/** A status line on a standard error of 40 columns, and a model that writes two replies until they are ended. */
function open(isTTY) {
  vi.useFakeTimers();
  vi.stubEnv("TERM", "xterm");
  const written = [];
  vi.spyOn(process, "stderr", "get").mockReturnValue({ isTTY, columns: 40, write: (text) => written.push(text) });
  const line = statusLine();
  const ends = [];
  let write;
  function sample(_, { seeds, onWriting }) {
    write = (i, text) => onWriting(i, () => text);
    return seeds.map(() => new Promise((resolve) => ends.push(resolve)));
  }
  withRepliesInView({ name: "local:tiny", sample }, line).sample({}, { seeds: [1, 2] });
  line.show(() => "working");
  write(0, `${"early ".repeat(50)}the\nend`);
  write(1, "a \x1b]0;title\x07\x1b[2J trick");
  return { line, written, ends };
}

test("a terminal shows the end of each unfinished reply, without its escape codes", async () => {
  const { line, written, ends } = open(true);
  await vi.advanceTimersByTimeAsync(200);
  const [status, first, second] = written.at(-1).split("\x1b[K\n");
  expect([status.endsWith("working"), first.length, first.endsWith("early the end")]).toEqual([true, 39, true]);
  expect(second).toContain("  a ]0;title[2J trick");
  ends[0]();
  await vi.advanceTimersByTimeAsync(200);
  expect(written.at(-1)).not.toContain("early");
  line.close();
});

test("a log gets no reply, and few lines for a download of ten minutes", () => {
  const { line, written } = open(false);
  for (let done = 0; done < 600; done++) {
    vi.advanceTimersByTime(1000);
    line.progress({ stage: "download", message: "Downloading", done, total: 600 });
  }
  expect(written.length).toBeGreaterThan(5);
  expect(written.length).toBeLessThan(25);
  expect(written.join("")).not.toMatch(/early|trick|\r/);
});

test("a log gets a change that came too soon once its quiet is over, and only once", () => {
  const { line, written } = open(false);
  line.show(() => "4/20 rows");
  line.progress({ stage: "load", message: "Loading" });
  expect(written).toEqual(["Loading\n"]);
  vi.advanceTimersByTime(600_000);
  expect(written).toEqual(["Loading\n", "4/20 rows\n"]);
  line.close();
});

test("a log gets no count of bytes after their download", () => {
  const { line, written } = open(false);
  line.progress({ stage: "download", message: "Downloading", done: 1, total: 2 });
  line.progress({ stage: "load", message: "Loading" });
  vi.advanceTimersByTime(600_000);
  expect(written).toEqual(["Downloading\n", "Loading\n"]);
  line.close();
});
