import { expect, onTestFinished, test, vi } from "vitest";
import { solve } from "../../src/index.ts";
import { hotpotqa } from "../../src/tasks/hotpotqa.ts";
import { mockModel } from "../../src/testing.ts";
import { wiki } from "./site.js";
import { player } from "./support.js";

test("it names its operator, follows a redirect, and looks up from memory", async () => {
  const site = await wiki();
  const act = await player(site.options);
  expect(await act("search[Venn]")).toEqual({
    state: { title: "Orla Venn" },
    observation: "Orla Venn is a painter. She was born in Skarn.",
  });
  expect((await act("lookup[born]")).observation).toBe("(Result 1 / 1) She was born in Skarn.");
  expect(site.requests).toMatchObject([{ pathname: "/w/api.php", parameters: { maxlag: "5" } }]);
  expect(site.requests[0].headers["user-agent"]).toMatch(/^coppice\/[\d.]+ \(me@example.org\) node\//);
});

test("a lookup in another process fetches its page again", async () => {
  const { environment } = hotpotqa((await wiki()).options);
  const turn = await environment.open("?").step({ title: "Orla Venn" }, "lookup[born]", new AbortController().signal);
  expect(turn.observation).toBe("(Result 1 / 1) She was born in Skarn.");
});

test("near matches open; disambiguation pages, no hits and signs in a query are misses", async () => {
  const act = await player((await wiki()).options);
  expect((await act("search[orla venn]")).state.title).toBe("Orla Venn");
  expect((await act("search[Q&A]")).observation).toBe("Q&A is a film.");
  expect((await act("search[Ell]")).observation).toBe("Could not find Ell. Similar: ['Ell (river)', 'Ell (unit)'].");
  for (const query of ["zzz", "C#", "C|Ell"]) {
    expect((await act(`search[${query}]`)).observation).toBe(`Could not find ${query}. Similar: [].`);
  }
});

test("searches go one at a time, and equal ones are sent once", async () => {
  const site = await wiki();
  const act = await player(site.options);
  await Promise.all(["C", "C", "Q&A", "Venn", "C"].map((title) => act(`search[${title}]`)));
  expect([site.requests.length, site.peak]).toEqual([3, 1]);
});

test("requests keep to the rate", async () => {
  const act = await player((await wiki([], { rate: 600 })).options);
  const start = performance.now();
  await act("search[zzz]");
  expect(performance.now() - start).toBeGreaterThan(190);
});

test.each([
  [429, "Slow down"],
  [503, "Busy"],
  [200, { error: { code: "maxlag", info: "Waiting" } }],
  [200, { error: { code: "ratelimited", info: "Wait" } }],
])("it waits as long as a %i %j asks", async (status, body) => {
  const site = await wiki([[status, body, { "retry-after": "0.1" }]]);
  const act = await player(site.options);
  expect((await act("search[C]")).observation).toBe("C is a letter.");
  expect(site.requests[1].at - site.requests[0].at).toBeGreaterThan(90);
});

test("a long pause is reported, and binds later searches", async () => {
  const site = await wiki([[429, "", { "retry-after": "600" }]]);
  const act = await player(site.options);
  await expect(act("search[C]")).rejects.toThrow(/pause of \d+ s/);
  await expect(act("search[Venn]")).rejects.toThrow(/pause of \d+ s/);
  expect(site.requests).toHaveLength(1);
});

test("a stopped run does not sit out a pause", async () => {
  const site = await wiki([[429, "", { "retry-after": "50" }]]);
  const act = await player(site.options, AbortSignal.timeout(300));
  await expect(act("search[C]")).rejects.toThrow(/abort/);
});

test.each([
  [Array(3).fill([500, "<p>Error</p>"]), /status 500, 3 times/],
  [[[200, "<p>Welcome</p>"]], /not the API's/],
  [[[403, "No"]], /Check the contact/],
  [[[200, { error: { code: "readapidenied", info: "Log in" } }]], /readapidenied/],
  [[[200, { query: { pages: [{ pageid: 1, title: "C" }] } }]], /TextExtracts/],
])("a failure is neither shown as a page nor remembered: %#", async (troubles, message) => {
  const act = await player((await wiki(troubles)).options);
  await expect(act("search[C]")).rejects.toMatchObject({ code: "provider", message: expect.stringMatching(message) });
  expect((await act("search[C]")).observation).toBe("C is a letter.");
});

test("a run whose wiki is down has failed, and has not answered wrongly", async () => {
  const task = hotpotqa((await wiki([[403, "No"]])).options);
  const model = mockModel("Thought: Look.\nAction: search[C]");
  expect(await solve("What is C?", { task, model, method: "react" })).toMatchObject({ status: "failed" });
  expect(model.calls).toHaveLength(1);
});

test("a contact is needed, and may come from the environment", async () => {
  const site = await wiki([], { contact: undefined });
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("COPPICE_WIKIPEDIA_CONTACT", "");
  await expect(player(site.options)).rejects.toMatchObject({ code: "input" });
  vi.stubEnv("COPPICE_WIKIPEDIA_CONTACT", "ops@example.org");
  await (await player(site.options))("search[C]");
  expect(site.requests.map(({ headers }) => headers["user-agent"])).toEqual([expect.stringMatching("ops@example.org")]);
});
