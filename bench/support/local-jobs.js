// The jobs of race-local. `peer` is the fastest set-up of llama-server that was found for each.
import { readFileSync } from "node:fs";
import { z } from "zod";
import { defineTask } from "../../dist/index.js";
import { math, sorting } from "../../dist/tasks/index.js";

const lines = (file) =>
  readFileSync(new URL(`../../../shared/data/${file}`, import.meta.url), "utf8")
    .trim()
    .split(/\r?\n/);
const records = (file) => lines(file).map((line) => JSON.parse(line));
/** The files are sorted by label, so rows are taken at even distances. */
const spaced = (rows, count) => Array.from({ length: count }, (_, i) => rows[Math.floor((i * rows.length) / count)]);

function banking(count) {
  const rows = lines("intents/banking77-test.csv").flatMap((line) => {
    const [, question, label] = line.match(/^"?(\w.*?)"?,(\w+_[\w?]+)$/) ?? [];
    return question ? [{ question, label }] : [];
  });
  const answer = [...new Set(rows.map(({ label }) => label))];
  const task = defineTask({ name: "intent", instructions: "Say what this bank customer's message is about.", answer });
  return { task, rows: spaced(rows, count) };
}

function bookings(count) {
  const [text, number] = [z.string().nullable(), z.int().nullable()];
  const task = defineTask({
    name: "booking",
    instructions:
      "Extract the booking from this hotel guest's message, in the guest's own words. Use null for what is not said.",
    answer: z.object({ guest_name: text, check_in: text, check_out: text, time: text, people: number, rooms: number }),
  });
  const rows = records("intents/nlupp-hotels.jsonl").filter(({ slots = {} }) => Object.keys(slots).length > 1);
  return { task, rows: spaced(rows, count).map(({ text: question }) => ({ question })) };
}

const sums = (count) => ({
  task: math,
  rows: records("math/gsm8k-test.jsonl")
    .slice(-count)
    .map(({ question }) => ({ question })),
});

const lists = (count) => ({
  task: sorting,
  rows: lines("got/sorting_032.csv")
    .slice(1, count + 1)
    .map((line) => ({ question: line.match(/\[.*?\]/)[0] })),
});

// Each slot that leads a request reads the fixed start for itself, so jobs with a long one are faster on few slots.
const MANY = "-kvu --cache-ram 0";
const ONE = "--spec-type ngram-simple --spec-ngram-simple-size-n 3 --spec-ngram-simple-size-m 3";
const alone = { samples: 1, atOnce: 1, temperature: 0, least: 1.3, peer: `-np 1 ${ONE}` };

export const JOBS = {
  vote: { load: banking, rows: 50, samples: 8, least: 2, peer: `-np 8 ${MANY}` },
  chains: { load: sums, rows: 8, samples: 8, reason: true, least: 1, peer: `-np 16 ${MANY}` },
  extraction: { ...alone, load: bookings, rows: 10 },
  sorting: { ...alone, load: lists, rows: 4 },
  labels: { load: banking, rows: 200, samples: 1, least: 1.2, peer: `-np 4 ${MANY}` },
};
