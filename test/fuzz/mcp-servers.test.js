// These only read settings. Nothing is started or connected to.
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { holdsSecret } from "../../src/tools/mcp/secrets.ts";
import { readServer } from "../../src/tools/mcp/server.ts";
import { fuzz, mutated } from "../support/fuzz.js";

const variable = (inside) => `\${${inside}}`;
const SERVERS = [
  { name: "files", command: "serve", args: ["--token", variable("UNSET:-abcdefgh")], env: { A: 1 }, only: ["read"] },
  {
    type: "http",
    url: `http://127.0.0.1:1/mcp?key=${variable("UNSET:-k")}`,
    headers: { A: "b" },
    requireApproval: true,
  },
];
const TEXTS = ["http://me:pass@127.0.0.1:1/mcp", `--api-key=${variable("UNSET:-a")}`, "Authorization: Bearer abc"];

function check(given) {
  let server;
  try {
    server = readServer(given);
  } catch (error) {
    expect(error, error.stack).toMatchObject({ name: "CoppiceError", code: "input" });
    return;
  }
  expect([server.command, server.url].filter(Boolean)).toHaveLength(1);
  if (server.url) expect(new URL(server.url)).toMatchObject({ username: "", protocol: expect.stringMatching(/^http/) });
}

test("any settings are one command or one address, or are refused as bad input", () => {
  const field = fc.constantFrom(...SERVERS.flatMap(Object.keys), "cwd", "prefix", "startSeconds", "__proto__");
  const changed = fc
    .tuple(fc.constantFrom(...SERVERS), field, fc.oneof(fc.jsonValue(), mutated(TEXTS)))
    .map(([server, name, value]) => ({ ...server, [name]: value }));
  fuzz(fc.property(fc.oneof(changed, fc.jsonValue()), check), 1500);
});

test.each([
  [{ name: { toString: 1 }, command: "serve" }, 'cannot take that "name"'],
  [{ command: variable("constructor") }, "needs constructor"],
  [{ command: variable("UNSET:-") }, 'empty "command"'],
])("%j is refused", (given, message) => {
  expect(() => readServer(given)).toThrow(message);
});

test("a key from the environment is hidden, whatever it is made of", () => {
  const property = fc.property(fc.string({ minLength: 8 }), mutated(TEXTS), (key, around) => {
    vi.stubEnv("FUZZ_TOKEN", key);
    const { args, hide } = readServer({ command: "serve", args: [variable("FUZZ_TOKEN")] });
    expect(args).toEqual([key]);
    expect(hide(around + key + around)).not.toContain(key);
  });
  fuzz(property);
  vi.unstubAllEnvs();
});

test.each(["${a:-", "${", "key", "key:", "key: ", "--key ", "-", " ", "://a:", "sk-", "@"])(
  "a long run of %j is read",
  (piece) => {
    const run = piece.repeat(200_000 / piece.length);
    expect(holdsSecret(run)).toBeTypeOf("boolean");
    check({ command: "serve", args: [run] });
    check({ url: `http://${run}` });
  },
);
