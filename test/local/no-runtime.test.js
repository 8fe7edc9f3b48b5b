import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { localModel } from "../../src/models/local/model.ts";
import { ask, tempFolder } from "./support.js";

vi.mock("node-llama-cpp", () => {
  throw new Error("Cannot find package 'node-llama-cpp'");
});

test("without node-llama-cpp, the error gives the install command", async () => {
  const model = await localModel(join(tempFolder({ "model.gguf": "" }), "model.gguf"));
  await expect(ask(model, "Hello")).rejects.toMatchObject({
    code: "input",
    message: expect.stringContaining("npm install node-llama-cpp@3.21.1"),
  });
});
