import { CoppiceError, messageOf } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import type { Completion } from "../remote/backend.ts";
import { Failure, httpFailure, networkFailure } from "../remote/failure.ts";
import { amount, count, type Fields, fields, list, string } from "../remote/untyped-json.ts";

/** Reads what `doGenerate` gave. */
export function readResult(result: unknown, label: string): Completion {
  const { content, finishReason, usage, warnings, providerMetadata } = fields(result);
  const { unified: reason, raw } = fields(finishReason);
  // A tool call that Gemini garbled is billed, so it counts as a reply and is not sent again outside the budget.
  const isError = reason === "error" && raw !== "MALFORMED_FUNCTION_CALL";
  if (!Array.isArray(content) || isError) throw new Failure("malformed", "the model reported an error");
  // Google's library reads any JSON object, an error too, as an empty reply with no reason for its end.
  if (content.length === 0 && reason === "other" && !raw) {
    const { body, headers } = fields(fields(result).response);
    throw httpFailure(200, JSON.stringify(body ?? {}), fields(headers));
  }
  const partsOf = (type: string) => content.map(fields).filter((part) => part.type === type);
  const textOf = (parts: readonly Fields[]) => parts.map((part) => string(part.text)).join("");
  const reasoning = partsOf("reasoning");
  const calls = partsOf("tool-call").filter((part) => !part.providerExecuted);
  const [input, output] = [fields(fields(usage).inputTokens), fields(fields(usage).outputTokens)];
  return {
    choices: [
      {
        content: textOf(partsOf("text")),
        reasoning: textOf(reasoning),
        toolCalls: calls.map((part) => ({
          id: string(part.toolCallId),
          name: string(part.toolName),
          arguments: string(part.input) || "{}",
        })),
        finish: reason === "length" ? "length" : reason === "content-filter" ? "refusal" : "stop",
        opaque: calls.length > 0 ? opaque(reasoning, calls) : undefined,
      },
    ],
    usage: {
      input: count(input.total),
      output: count(output.total),
      cacheRead: count(input.cacheRead),
      cacheWrite: count(input.cacheWrite),
      reasoning: count(output.reasoning),
      costUsd: reportedCost(fields(providerMetadata)),
      tier: Object.values(fields(providerMetadata))
        .map((own) => string(fields(own).serviceTier))
        .find(Boolean),
    },
    notes: list(warnings).map((warning) => note(fields(warning), label)),
  };
}

/** Providers put signatures in a part's metadata, and want it back as that part's options. */
function opaque(reasoning: readonly Fields[], calls: readonly Fields[]): Json | undefined {
  const signed = calls.filter((part) => part.providerMetadata);
  if (reasoning.length + signed.length === 0) return undefined;
  const aiSdk = {
    reasoning: reasoning.map(({ text, providerMetadata }) => ({
      type: "reasoning",
      text,
      providerOptions: providerMetadata,
    })),
    calls: Object.fromEntries(signed.map((part) => [part.toolCallId, part.providerMetadata])),
  };
  return JSON.parse(JSON.stringify({ aiSdk }));
}

function reportedCost({ openrouter, gateway }: Fields): number | undefined {
  return amount(fields(fields(openrouter).usage).cost) ?? amount(Number.parseFloat(String(fields(gateway).cost)));
}

function note({ type, feature, details, message }: Fields, label: string): string {
  if (type === "unsupported") return `${label} does not support ${feature}${details ? ` (${details})` : ""}.`;
  return `${label}: ${string(message) || string(details) || string(feature)}`;
}

/** Reads what `doGenerate` threw. The SDK's errors are known by name, since its classes are not a dependency. */
export function readError(error: unknown, label: string): Failure | CoppiceError {
  if (error instanceof Failure || error instanceof CoppiceError) return error;
  const { name, statusCode, responseBody, responseHeaders, isRetryable } = fields(error);
  const message = messageOf(error);
  if (name === "AI_LoadAPIKeyError" || name === "AI_LoadSettingError") {
    return new CoppiceError("input", `${label}: ${message}`);
  }
  if (typeof statusCode === "number") {
    return httpFailure(statusCode, string(responseBody) || message, fields(responseHeaders));
  }
  if (/^AI_(UnsupportedFunctionality|InvalidPrompt|InvalidArgument)Error$/.test(string(name))) {
    return new Failure("refused", message);
  }
  const failure = networkFailure(error);
  const isNetwork = isRetryable === true || fields(error).cause !== undefined || failure.kind !== "transient";
  return isNetwork ? failure : new Failure("malformed", message);
}
