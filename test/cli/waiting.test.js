import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { project } from "../support/command.js";
import { completion, failure, raw } from "../support/endpoint.js";

const FAST = { env: { NODE_OPTIONS: `--import ${new URL("../support/fast-clock.js", import.meta.url)}`, SPEED: "20" } };
const files = { "rows.csv": `question,label\n${[0, 1, 2, 3].map((row) => `Row ${row}?,4\n`).join("")}` };
const rowOf = ({ messages }) => /Row (\d)/.exec(JSON.stringify(messages))?.[1];
const written = (folder) =>
  [...readFileSync(join(folder, "out.csv"), "utf8").matchAll(/Row (\d)\?/g)].map(([, row]) => row);

test.each(["batch", "eval"])(
  "%s writes the rows behind one that hangs, and ends with all in order",
  async (command) => {
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    const { folder, coppice, model } = await project((body) => (rowOf(body) === "1" ? held : "Answer: 4"), files);
    const job = coppice([command, "rows.csv", "--method", "io", "--out", "out.csv", ...model]);
    onTestFinished(() => job.child.kill());
    await vi.waitFor(() => expect(written(folder)).toEqual(["0", "2", "3"]), 35_000);
    release("Answer: 4");
    expect([(await job).code, written(folder)]).toEqual([0, ["0", "1", "2", "3"]]);
  },
);

test("a request that sends only keep-alives is sent again, and one that streams slowly is not", async () => {
  async function* keepAlives(request) {
    while (!request.aborted) yield await sleep(50, " \n");
  }
  async function* slowly() {
    const text = JSON.stringify(completion(["Answer: 4"]));
    for (let at = 0; at < text.length; at += 5) yield await sleep(100, text.slice(at, at + 5));
  }
  const sent = (row) => endpoint.requests.filter(({ body }) => rowOf(body) === row).length;
  const { coppice, model, endpoint } = await project((body, { request }) => {
    if (rowOf(body) === "0" && sent("0") === 1) return raw(200, keepAlives(request));
    return rowOf(body) === "1" ? raw(200, slowly()) : "Answer: 4";
  }, files);
  const job = await coppice(["batch", "rows.csv", "--method", "io", "--out", "out.csv", "--json", ...model], FAST);
  expect([job.json().rows.answered, sent("0"), sent("1")]).toEqual([4, 2, 1]);
  expect(job.stderr).toContain("Sending it again");
});

test.each([
  ["solve", 20, "Row 0?"],
  ["batch", 60, "rows.csv", "--out", "out.csv"],
])("%s waits out %i s of 503s, and says so", async (command, seconds, ...args) => {
  const { coppice, model, endpoint } = await project(
    (_, { request }) =>
      request.at < endpoint.requests[0].at + seconds * 50 ? failure(503, "Overloaded") : "Answer: 4",
    files,
  );
  const { code, stderr } = await coppice([command, ...args, "--method", "io", ...model], FAST);
  expect([code, stderr]).toEqual([0, expect.stringMatching(/503: Overloaded.*Waiting out the outage/)]);
});
