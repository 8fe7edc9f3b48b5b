import type { Call, Completion } from "../remote/backend.ts";
import { isStrict } from "../remote/strict.ts";
import { type Fields, fields } from "../remote/untyped-json.ts";
import { claudeThinking } from "./claude-thinking.ts";
import { toPrompt } from "./prompt.ts";
import { readError, readResult } from "./result.ts";

/** As much of an AI SDK language model as Coppice uses. `never` lets every version's options fit. */
export interface AiSdkModel {
  readonly specificationVersion: "v3" | "v4";
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
}

/** Makes one attempt at a call. `body` is the provider's own response. */
export async function generate(
  model: AiSdkModel,
  label: string,
  call: Call,
  providerOptions: Fields | undefined,
  abortSignal?: AbortSignal,
): Promise<{ completion: Completion; body: Fields }> {
  const thinking = claudeThinking(model, call, providerOptions);
  const options = callOptions(model, call, thinking?.providerOptions ?? providerOptions);
  const maxOutputTokens = thinking?.maxOutputTokens ?? call.maxTokens;
  try {
    const result = await model.doGenerate({ ...options, maxOutputTokens, abortSignal } as never);
    const { notes = [], ...read } = readResult(result, label);
    const completion = { ...read, notes: thinking?.note ? [...notes, `${label} ${thinking.note}`] : notes };
    return { completion, body: fields(fields(fields(result).response).body) };
  } catch (error) {
    throw readError(error, label);
  }
}

function callOptions(model: AiSdkModel, call: Call, providerOptions: Fields | undefined): Fields {
  const { messages, tools, toolChoice, oneCall, topP, presencePenalty, frequencyPenalty } = call.request;
  const [vendor = ""] = model.provider.split(".");
  const schema = call.json?.schema;
  const isV4 = model.specificationVersion === "v4";
  // Providers ignore options that they do not know. OpenAI's would otherwise send every schema as strict.
  const implied = {
    ...(schema && !isStrict(schema) && { strictJsonSchema: false }),
    ...(!isV4 && call.reasoningEffort && { reasoningEffort: call.reasoningEffort }),
    ...(oneCall && vendor === "anthropic" && { disableParallelToolUse: true }),
  };
  const own = Object.keys(implied).length > 0 && { [vendor]: { ...implied, ...fields(providerOptions?.[vendor]) } };
  return {
    prompt: toPrompt(messages, model.specificationVersion, call.cacheMarks),
    temperature: call.temperature,
    topP,
    presencePenalty,
    frequencyPenalty,
    stopSequences: call.stop,
    responseFormat: call.json && { type: "json", ...(schema && { name: "answer", schema }) },
    tools: tools?.length
      ? tools.map(({ name, description, parameters }) => ({
          type: "function",
          name,
          description,
          inputSchema: parameters,
        }))
      : undefined,
    toolChoice:
      typeof toolChoice === "object" ? { type: "tool", toolName: toolChoice.name } : toolChoice && { type: toolChoice },
    providerOptions: own ? { ...providerOptions, ...own } : providerOptions,
    ...(isV4 && { reasoning: call.reasoningEffort }),
  };
}
