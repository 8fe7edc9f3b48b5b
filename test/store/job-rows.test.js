import { expect, test } from "vitest";
import { batch, evaluate } from "../../src/eval/index.ts";
import { defineTask } from "../../src/index.ts";
import { mockModel } from "../../src/models/mock.ts";
import { workspace } from "../viewer/support.js";

const TEAMS = ["billing", "sales", "support"];
const task = defineTask({ name: "route", answer: TEAMS });
const tickets = (count, from = 0) => Array.from({ length: count }, (_, at) => ({ text: `Ticket ${from + at}` }));
const always = (answer) => mockModel(`Answer: ${answer}`, { name: answer });

async function routed(store, rows, options) {
  return (await batch(rows, { task, method: "io", model: always("sales"), store, ...options })).runId;
}

const reviewsIn = (store, id) =>
  [...store.jobRows.all(id)].flatMap(({ question, review }) => (review ? [[question, review.answer]] : []));

test("a batch's rows come back as they went in, whatever their text", async () => {
  const { store } = workspace();
  const rows = [
    { id: "007", text: 'A "quoted"\n\u0000 \ud83d 六', tags: ["a", null] },
    { id: "8", text: " padded " },
  ];
  const id = await routed(store, rows);
  expect([...store.jobRows.all(id)]).toMatchObject(
    rows.map((fields, line) => ({ line, id: fields.id, fields, answer: "sales", status: "answered", doubtful: false })),
  );
  expect(store.jobRows.lines(id, { search: "QUOTED sales" })).toEqual([0]);
  expect(store.jobRows.progress(id)).toMatchObject({ done: 2, total: 2 });
});

test("an attempt that ends early keeps the rows of the one before", async () => {
  const { store } = workspace();
  const id = await routed(store, tickets(3));
  expect(await routed(store, tickets(3), { signal: AbortSignal.abort() })).toBe(id);
  expect([...store.jobRows.all(id)].map(({ answer }) => answer)).toEqual(["sales", "sales", "sales"]);
});

test("an evaluation that is graded otherwise leaves the earlier one its rows", async () => {
  const { store } = workspace();
  let verdict = true;
  const options = { task, methods: ["io"], model: always("sales"), store, grade: () => verdict };
  const rows = [{ text: "Ticket", label: "sales" }];
  const first = await evaluate(rows, options);
  verdict = false;
  const second = await evaluate(rows, options);
  expect([first, second].map(({ runId }) => store.jobRows.row(runId, 0).correct)).toEqual([true, false]);
});

test("a review follows its row into another file, model and prompt, and a longer list of labels", async () => {
  const { store } = workspace();
  store.reviews.save(await routed(store, tickets(3)), 1, "billing");
  const other = {
    task: defineTask({ name: "route", answer: [...TEAMS, "legal"] }),
    instructions: "Think of the customer.",
    model: always("support"),
  };
  const again = await routed(store, tickets(6).toReversed(), other);
  expect(reviewsIn(store, again)).toEqual([["Ticket 1", "billing"]]);
});

test.each([
  ["another task", { task }, { task: defineTask({ name: "owner", answer: TEAMS }) }],
  ["other labels", { task }, { task: defineTask({ name: "route", answer: ["billing", "angry", "calm"] }) }],
  [
    "a list without its label",
    { task },
    { task: defineTask({ name: "route", answer: ["legal", "sales", "support"] }) },
  ],
  [
    "another open question",
    { task: "general", instructions: "Which team?" },
    { task: "general", instructions: "Mood?" },
  ],
])("a review does not answer %s", async (_, first, second) => {
  const { store } = workspace();
  store.reviews.save(await routed(store, tickets(2), first), 0, "billing");
  expect(reviewsIn(store, await routed(store, tickets(2), second))).toEqual([]);
});

test("a yes does not answer other instructions, until a person says that they ask the same", async () => {
  const { store } = workspace();
  const asked = (instructions) =>
    routed(store, tickets(2), { task: defineTask({ answer: ["yes", "no"] }), model: always("no"), instructions });
  const [spam, urgent] = [await asked("Is it spam?"), await asked("Is it junk?")];
  const [from, into] = [spam, urgent].map((id) => store.jobRows.table(id).form.id);
  store.reviews.save(spam, 0, "yes");
  expect([reviewsIn(store, urgent), store.reviews.countElsewhere(urgent, from)]).toEqual([[], 1]);
  store.reviews.merge(from, into);
  for (const id of [spam, urgent]) expect(reviewsIn(store, id)).toEqual([["Ticket 0", "yes"]]);
});

test("the sample is the start of the random order, up to its first gap", async () => {
  const { store } = workspace();
  const id = await routed(store, tickets(12));
  const order = store.jobRows.lines(id, { sort: "random" });
  const sampled = () => order.filter((line) => store.jobRows.row(id, line).review?.sampled);
  for (const place of [0, 1, 3, 9]) store.reviews.save(id, order[place], "billing");
  expect(sampled()).toEqual([]);
  store.reviews.save(id, order[2], "sales", true);
  store.reviews.save(id, order[4], "sales", true);
  store.reviews.save(id, order[6], "sales", true);
  expect(sampled()).toEqual(order.slice(0, 5));
  store.reviews.remove(id, order[2]);
  expect(sampled()).toEqual(order.slice(0, 2));
});

test("a review is erased with the last batch that has its row", async () => {
  const { store } = workspace();
  const [first, second] = [await routed(store, tickets(2)), await routed(store, tickets(2, 1))];
  const { form } = store.jobRows.table(first);
  for (const line of [0, 1]) store.reviews.save(first, line, "billing");
  store.delete(first);
  expect(store.reviews.labelled(form)).toMatchObject([{ question: "Ticket 1", answer: "billing", sampled: false }]);
  store.delete(second);
  expect(store.reviews.of(form).size).toBe(0);
});
