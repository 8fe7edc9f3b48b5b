import { readdirSync, readFileSync } from "node:fs";
import { calcPrice } from "@pydantic/genai-prices";
import { expect, test } from "vitest";
import { EXAMPLE_MODELS } from "../../src/models/providers.ts";

const root = new URL("../../", import.meta.url);
const current = Object.values(EXAMPLE_MODELS);

test("docs, examples and messages name no OpenAI model but the current ones", () => {
  const files = ["docs", "examples", "src"]
    .flatMap((folder) => readdirSync(new URL(folder, root), { recursive: true }).map((file) => `${folder}/${file}`))
    .filter((file) => /\.(md|tsx?|js|json)$/.test(file) && !file.includes("node_modules"));
  const named = files.flatMap((file) =>
    [...readFileSync(new URL(file, root), "utf8").matchAll(/\bopenai(?::|\(")(gpt-[\w.-]*\w)/g)].map(([, name]) => [
      file,
      name,
    ]),
  );
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter(([, name]) => !current.includes(name))).toEqual([]);
});

test.each(current)("the price table knows %s, and does not mark it as deprecated", (name) => {
  const { model } = calcPrice({}, name, { providerId: "openai" });
  expect([model.id, Boolean(model.deprecated)]).toEqual([name, false]);
});
