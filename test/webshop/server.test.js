import { expect, test } from "vitest";
import { evaluate } from "../../src/eval/index.ts";
import { solve } from "../../src/index.ts";
import { webshop } from "../../src/tasks/webshop/index.ts";
import { fileWith, play, shopper, signal, startShop } from "./support.js";

const TO_ITEM = ["search[wig]", "click[B000000001]"];

test("an episode shows the paper's pages, and of the last only the score", async () => {
  const { url } = await startShop();
  const rest = ["click[black #2]", "click[Features]", "click[< Prev]", "click[Buy Now]"];
  const turns = await play(webshop({ url: `${url}/` }), "7", ...TO_ITEM, ...rest);
  const item = (colour) =>
    `\n[Back to Search] \n[< Prev] \ncolor/style ${colour}[50% "red"?]\nWig & Cap 1 \nPrice: $11.0 \nRating: N.A. \n[Description] \n[Features] \n[Reviews] \n[Buy Now] `;
  expect(turns.map(({ observation }) => observation)).toEqual([
    "\nWebshop \nInstruction:  \ni need a #2 wig, and price lower than 20.00 dollars \n[Search] ",
    "\n[Back to Search] \nPage 1 (Total results: 5) \n[Next >] \n[B000000001] \nWig & Cap 1 \n$11.0 \n[B000000002] \nWig & Cap 2 \n$12.0 \n[B000000003] \nWig & Cap 3 \n$13.0 ",
    item("[black #2]"),
    "You have clicked black #2.",
    "\n[Back to Search] \n[< Prev] \nThe Features. ",
    item("[[black #2]]"),
    "You bought Wig & Cap 1.",
  ]);
  const answer = { asin: "B000000001", title: "Wig & Cap 1", options: { "color/style": "black #2" }, reward: 1 };
  expect(turns.at(-1)).toMatchObject({ done: true, answer });
  expect(JSON.stringify(turns)).not.toContain("SECRET");
});

test("whatever the model writes stays within its own part of the path", async () => {
  const { url, requests } = await startShop();
  const actions = ["search[..]", "search[[#2] 1/2? 100% é \ud800]", "click[B000000005]", 'click[50% "red"?]'];
  const turns = await play(webshop({ url }), "fixed_0", ...actions, "click[Buy Now]");
  expect(turns[1].fault).toBe("nothing");
  expect(requests[1]).toEqual(["search_results", "fixed_0", "#2] 1 2? 100% é \ufffd", "1"]);
  expect(JSON.parse(requests.at(-1)[3])).toEqual({ "color/style": '50% "red"?' });
  expect(turns.at(-1).answer).toMatchObject({ asin: "B000000005", reward: 0.5 });
});

test("an episode carries on from its state, on a server that has not met its session", async () => {
  const [first, second] = [await startShop(), await startShop()];
  const { state } = (await play(webshop({ url: first.url }), "3", ...TO_ITEM)).at(-1);
  const world = webshop({ url: second.url }).environment.open("", { session: 3 });
  expect((await world.step(state, "click[Buy Now]", signal)).answer.reward).toBe(0.5);
});

test("a typed instruction browses the server, and is not scored against a stranger's goal", async () => {
  const { url, requests } = await startShop();
  const turns = await play(webshop({ url }), "a cheap cap", ...TO_ITEM, "click[Buy Now]");
  expect(turns[0].observation).toContain("\na cheap cap \n");
  expect(turns.at(-1)).toMatchObject({ observation: "You bought Wig & Cap 1.", answer: { reward: null } });
  expect(requests.map(([route]) => route)).not.toContain("done");
});

test.each([
  ["an error", (response) => response.writeHead(500).end(), /answered 500/],
  ["a redirect", (response) => response.writeHead(302, { location: "/fixed_0" }).end(), /answered 302/],
  ["a page with no score", (response) => response.end('<h3 id="reward"><pre></pre></h3>'), /sent something else/],
  ["a dropped connection", (response) => response.destroy(), /could not be reached/],
])("%s is the server's failure, and not a reward of 0", async (_name, answer, message) => {
  const { url } = await startShop(([route], response) => route === "done" && answer(response));
  await expect(play(webshop({ url }), "0", ...TO_ITEM, "click[Buy Now]")).rejects.toMatchObject({
    code: "provider",
    message: expect.stringMatching(message),
  });
});

test("a server that never answers times out", async () => {
  const { url } = await startShop(() => true);
  await expect(play(webshop({ url, timeoutSeconds: "0.05" }), "0")).rejects.toMatchObject({
    code: "provider",
    message: expect.stringContaining("took over 0.05 s"),
  });
});

test.each([
  ["sessions.csv", "session\n0\n1\n2\n"],
  ["sessions.txt", "0\n1\n2\n"],
  ["expel.json", [0, 1, 2].map((n) => ({ task: "unused", session_idx: `fixed_${n}`, key: {} }))],
])("eval reads %s, and leaves a row that the server failed out of the score", async (name, content) => {
  const fails = ([route, session]) => route === "done" && session === "fixed_1";
  const { url } = await startShop((path, response) => fails(path) && response.writeHead(500).end());
  const options = { task: `webshop(url=${url})`, methods: ["act"], model: shopper() };
  const { methods } = await evaluate(fileWith(name, content), options);
  expect(methods[0]).toMatchObject({ n: 2, failed: 1, correct: 0, metrics: { score: { mean: 50 } } });
});

test("a goal and a session each need their own kind of shop, before any call", async () => {
  const { url, requests } = await startShop();
  const model = shopper();
  await expect(solve("sample_0", { model, task: webshop({ url }) })).rejects.toThrow("keeps its own goals");
  await expect(solve("fixed_0", { model, task: "webshop" })).rejects.toThrow("webshop(url=ADDRESS)");
  expect([model.calls, requests]).toEqual([[], []]);
});

test.each([
  [{ catalog: "a.json" }, 'Did you mean "catalogue"?'],
  [{ url: "localhost:3000" }, "needs a url such as"],
  [{ url: "http://me:secret@localhost" }, /^(?!.*secret).*no user name or password/],
  [{ url: "http://localhost", catalogue: "a.json" }, "not both"],
  [{ url: "http://localhost", timeoutSeconds: "soon" }, 'not "soon"'],
  [{ timeoutSeconds: 5 }, "only for a server"],
  [{ attributes: "a.json" }, "Add catalogue=FILE"],
])("the options %j are refused", (options, message) => {
  expect(() => webshop(options)).toThrow(message);
});
