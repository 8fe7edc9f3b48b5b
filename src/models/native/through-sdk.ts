import type { Message } from "../../core/model.ts";
import { type AiSdkModel, generate } from "../ai-sdk/generate.ts";
import type { Call, HttpResponse } from "../remote/backend.ts";
import { assertSuccess } from "../remote/failure.ts";
import type { Fields } from "../remote/untyped-json.ts";

interface Exchange {
  readonly label: string;
  readonly create: (settings: { apiKey: string; baseURL: string; fetch: typeof fetch }) => AiSdkModel;
  readonly providerOptions?: Fields;
  /** Sends what the library wrote. */
  readonly post: (body: Fields, headers: Headers) => Promise<HttpResponse>;
}

/**
 * Has a provider's library write the request and read the reply. It is given neither the key nor the address, since our
 * own client does the sending, with its proxy, its time limits and its refusal to follow a redirect.
 */
export function throughSdk(call: Call, { label, create, providerOptions, post }: Exchange) {
  const model = create({
    apiKey: "unused",
    baseURL: "https://unused.invalid",
    async fetch(_url, init) {
      const response = await post(JSON.parse(String(init?.body)), new Headers(init?.headers));
      assertSuccess(response);
      return new Response(response.text);
    },
  });
  const request = { ...call.request, messages: systemFirst(call.request.messages) };
  return generate(model, label, { ...call, request }, providerOptions);
}

/** These APIs take instructions ahead of the conversation only, and refuse an empty turn. */
function systemFirst(messages: readonly Message[]): Message[] {
  const said = messages.filter(
    (each) => each.content !== "" || each.role === "tool" || (each.role === "assistant" && each.toolCalls?.length),
  );
  return [...said.filter(({ role }) => role === "system"), ...said.filter(({ role }) => role !== "system")];
}
