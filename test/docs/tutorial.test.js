import { cpSync } from "node:fs";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { program } from "../../src/cli/program.ts";
import { encode } from "../../src/models/local/encoder.ts";
import { folderOf } from "../data/files.js";
import { commandsIn, pages } from "../support/manual.js";

// The encoder is the real one. Only the tutorial's last step asks the language model.
vi.mock("../../src/models/local/model.ts", async () => {
  const { mockModel } = await import("../../src/models/mock.ts");
  return { localModel: async () => mockModel("Answer: account", { name: "local:mock" }) };
});
beforeAll(() => encode(["Hello"], { signal: new AbortController().signal }), 900_000);

test("the tutorial's commands certify a recipe, accept most new tickets, and lose the certificate with the method", async () => {
  const [before, folder] = [process.cwd(), folderOf({})];
  cpSync(new URL("../../examples/tutorial", import.meta.url), folder, { recursive: true });
  process.chdir(folder);
  const printed = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => {
    vi.restoreAllMocks();
    process.chdir(before);
    process.exitCode = undefined;
  });

  const results = {};
  for (const [, words] of commandsIn(pages.find(({ name }) => name === "docs/tutorial.md").text)) {
    if (words[0] === "view") continue;
    await program().parseAsync([...words, "--json"], { from: "user" });
    results[words[0]] = JSON.parse(printed.mock.calls.at(-1)[0]);
  }
  expect(results.tune).toMatchObject({ certified: true, maxError: 0.05, usage: { calls: 0 } });
  expect(results.tune.coverage).toBeGreaterThan(0.8);
  expect(results.batch).toMatchObject({ status: "finished", rows: { answered: 16 }, usage: { calls: 0 } });
  expect(results.solve).toMatchObject({ answer: "account", accepted: false, usage: { calls: 1 } });
}, 120_000);
