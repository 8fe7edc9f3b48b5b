import { onTestFinished, vi } from "vitest";
import { startBilling } from "../support/providers/billing.js";

export const PROVIDERS = ["anthropic", "openai", "google"];
export const vote = (samples) => `self-consistency(samples=${samples},stop=none)`;
export const WORKED = `${"It follows from the text. ".repeat(20)}\nAnswer: 42`;

/** About this many tokens, in paragraphs. */
export const documentOf = (tokens, topic = "harbour") =>
  Array.from({ length: tokens / 100 }, (_, n) =>
    `The ${topic} report, part ${n}. `.padEnd(398, "Ships came and went. ").trim(),
  ).join("\n\n");

/** A stand-in that bills, with its provider's name pointed at it for this test. */
export async function billing(provider, script = () => WORKED, options = {}) {
  const standIn = await startBilling(provider, script, options);
  for (const [name, value] of Object.entries(standIn.env)) vi.stubEnv(name, value);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    return standIn.close();
  });
  return standIn;
}
