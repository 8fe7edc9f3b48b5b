import { describe, expect, test } from "vitest";
import { z } from "zod";
import { defineTask, solve } from "../../src/index.ts";
import { runInSandbox } from "../../src/methods/program/sandbox.ts";
import { mockModel } from "../../src/testing.ts";

const fenced = (code) => `\`\`\`js\n${code}\n\`\`\``;

describe("the sandbox", () => {
  test.each([
    ["const answer = 6 * 7;", 42],
    ["answer = 0.1 + 0.2", 0.3],
    ["const answer = 1234567890123.25", 1234567890123.25],
    ["let answer = 2n ** 70n", "1180591620717411303424"],
    ["console.log('Total:', 12)", 12],
    ["const answer = new Set([1, 1, 2])", [1, 2]],
    ["const answer = (new Date('2024-03-01') - new Date(Date.UTC(2024, 1, 1))) / 864e5", 29],
    ["const clockless = 3, answer = clockless", 3],
  ])("%s", async (code, value) => {
    expect(await runInSandbox(code)).toEqual({ value });
  });

  test.each([
    ["answer = require('fs')", /'require' is not defined/],
    ["answer = fetch('/')", /'fetch' is not defined/],
    ["answer = console.log.constructor('return pro' + 'cess')()", /is not defined/],
    ["import fs from 'fs'; answer = 1", /SyntaxError/],
    ["answer = Date.now()", /no clock/],
    ["answer = new Date()", /no clock/],
    ["answer = new (new Date(0).constructor)()", /no clock/],
    ["answer = performance.now()", /not defined|no clock/],
    ["answer = Math.random()", /no random/],
    ["for (;;) try { while (true); } catch {}", /too long/],
    ["const all = []; for (;;) all.push(new Uint8Array(1e7))", /memory/],
    ["const deeper = () => deeper() + 1; answer = deeper()", /stack|memory/],
    ["answer = 'x'.repeat(200000)", /too long/],
    ["answer = 1 / 0", /is Infinity/],
    ["answer = 2 ** 70", /Use BigInt/],
    ["const result = 3", /no variable named "answer"/],
  ])("refuses %s", async (code, error) => {
    expect(await runInSandbox(code)).toEqual({ error: expect.stringMatching(error) });
  });

  test("stops a built-in function that never yields, and runs on afterwards", async () => {
    const endless = "answer = Array.prototype.indexOf.call({ length: 2 ** 52 }, 1)";
    expect(await runInSandbox(endless)).toEqual({ error: "It ran for too long." });
    expect(await runInSandbox("answer = 1")).toEqual({ value: 1 });
  });

  test("keeps nothing from one program for the next", async () => {
    await runInSandbox("Object.prototype.leak = 1; answer = 1");
    expect(await runInSandbox("answer = typeof {}.leak")).toEqual({ value: "undefined" });
  });
});

describe("program", () => {
  const ask = (model, task = "math") => solve("What do 17 pens at $3 cost?", { model, task, method: "program" });

  test("the answer is what the code works out, whatever the model claims", async () => {
    const result = await ask(mockModel(`${fenced("const answer = 17 * 3;")}\n\`\`\`\n41\n\`\`\`\nAnswer: 41`));
    expect(result).toMatchObject({ answer: "51", usage: { calls: 1 } });
    expect(result.reply.text).toBe(`${fenced("const answer = 17 * 3;")}\nAnswer: 51`);
  });

  test("a program that sets no answer gives what it declared last", async () => {
    const result = await ask(mockModel(fenced("const pens = 17;\nconst cost = pens * 3; // in dollars")));
    expect(result).toMatchObject({ answer: "51", usage: { calls: 1 } });
  });

  test("a total that is declared first and filled last is the answer", async () => {
    const code = "let cost = 0;\nconst price = 3;\nfor (let pen = 0; pen < 17; pen++) cost += price;";
    expect(await ask(mockModel(fenced(code)))).toMatchObject({ answer: "51" });
  });

  test("a program that fails is shown its error, once", async () => {
    const reply = ({ prompt }) => fenced(prompt.includes("'pens' is not defined") ? "answer = 51" : "answer = pens");
    expect(await ask(mockModel(reply))).toMatchObject({ answer: "51", usage: { calls: 2 } });
    expect(await ask(mockModel(fenced("answer = pens")))).toMatchObject({ status: "no-answer", usage: { calls: 2 } });
  });

  test("a typed answer is validated like any other", async () => {
    const task = defineTask({ answer: z.object({ total: z.int() }) });
    const reply = ({ prompt }) => fenced(`answer = { ${prompt.includes("failed") ? "total" : "sum"}: 17 * 3 }`);
    expect(await ask(mockModel(reply), task)).toMatchObject({ answer: { total: 51 }, usage: { calls: 2 } });
  });
});
