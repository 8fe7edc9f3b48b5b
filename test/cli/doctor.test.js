import { expect, test } from "vitest";
import { checkModel } from "../../src/cli/model-checks.ts";
import { connect, hosted, serve, standIn } from "../models/sampling.js";
import { project } from "../support/command.js";
import { failure } from "../support/endpoint.js";

let drawn = 0;
function able({ prompt, schema, tools, results }) {
  if (results.length > 0) return `Answer: ${results[0]}`;
  if (tools.length > 0) return { toolCalls: [{ name: "find_shelf", input: { item: "lamp" } }] };
  if (schema) return '{"name":"Ada","count":3}';
  return prompt.includes("spiders") ? `Spider ${++drawn} is red.\nAnswer: 16` : "Answer: 42";
}

async function findingsOf(model, options) {
  const findings = [];
  for await (const [finding] of checkModel(model, options)) findings.push(finding);
  return findings;
}
const statuses = (findings) => findings.map(({ status }) => status);

test.each([
  ["openai:gpt-6-luna", "once"],
  ["anthropic:claude-haiku-5-5", "3 times"],
  ["google:gemini-3.8-flash", "3 times"],
])("all is well with %s, whose vote sends its prompt %s", async (name, sent) => {
  const findings = await findingsOf((await hosted(name, able)).model);
  expect(statuses(findings)).toEqual(["ok", "ok", "ok", "ok"]);
  expect(findings[3].detail).toBe(`3 samples, with the prompt sent ${sent}`);
});

test("a server with no price, schemas, tools or variety is told what to change", async () => {
  const endpoint = await serve((body) =>
    body.tools ? failure(400, '"auto" tool choice requires --enable-auto-tool-choice') : "Answer: 42",
  );
  const findings = await findingsOf(await connect(endpoint));
  expect(findings.map(({ status, advice }) => `${status} ${advice}`)).toEqual([
    expect.stringMatching(/^warning .*--price/),
    expect.stringMatching(/^failed .*structured output/),
    expect.stringMatching(/^failed .*--enable-auto-tool-choice/),
    expect.stringMatching(/^warning .*--temperature/),
  ]);
});

test("a model that thinks past the limit is told which flag to change, and costs no more than the budget", async () => {
  const thinker = () => ({ reasoningTokens: 1e6, text: "Answer: 42" });
  const [cheap] = await findingsOf((await hosted("openai:gpt-6-luna", thinker)).model);
  expect(cheap).toMatchObject({ status: "failed", advice: [expect.stringContaining("--reply-tokens")] });

  const { model, requests } = await hosted("openai:gpt-6-luna", thinker, { price: { input: 10, output: 50 } });
  expect(statuses(await findingsOf(model))).toContain("skipped");
  expect(requests.reduce((sum, { usage }) => sum + usage.input * 10 + usage.output * 50, 0) / 1e6).toBeLessThanOrEqual(
    0.05,
  );
});

test("the command costs a fraction of a cent, and stops at a key that is refused", async () => {
  const { env, requests } = await standIn("anthropic", able);
  const { coppice } = await project(() => "");
  const args = ["doctor", "--model", "anthropic:claude-haiku-4-5"];
  const well = await coppice([...args, "--json"], { env });
  const { works, usage } = JSON.parse(well.stdout);
  expect([well.code, works, usage.calls, usage.costUsd > 0 && usage.costUsd < 0.005]).toEqual([0, true, 7, true]);

  const refused = await coppice(args, { env: { ...env, COPPICE_API_KEY: "hunter3-is-wrong" } });
  expect([refused.code, requests.length]).toEqual([1, 8]);
  expect(refused.stdout).toMatch(/^failed +plain call.*\n.*COPPICE_API_KEY.*\nskipped +schema/);
  expect(refused.stdout + refused.stderr).not.toContain("hunter3");
});
