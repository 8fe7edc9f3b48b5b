import { randomBytes } from "node:crypto";
import { boundedMap } from "../../answers/memo.ts";
import { fields, list, string } from "../../models/remote/untyped-json.ts";
import { LARGEST_BYTES } from "../body.ts";
import { badRequest, HttpError } from "../errors.ts";
import { readBody, unknownFields } from "./fields.ts";
import type { Protocol } from "./protocol.ts";
import { type OutputItem, replyingTo } from "./responses-reply.ts";
import {
  clientRequestOf,
  type Item,
  type ResponsesRequest,
  responsesRequest,
  textOptions,
} from "./responses-request.ts";

const KEPT_CHARACTERS = 16_000_000;

/** A client of this protocol may send an id in place of an earlier turn, so the latest turns are kept in memory. */
export function openResponses(): Protocol {
  /** The JSON of the items that each id stands for. */
  const kept = boundedMap<string>(KEPT_CHARACTERS, (json) => json.length);

  function recall(id: string, param: string): string {
    const json = kept.get(id);
    if (json !== undefined) return json;
    const advice = "Send the whole conversation. In the AI SDK, set providerOptions: { openai: { store: false } }.";
    throw badRequest(param, `"${id.slice(0, 100)}" is not in this server's memory. ${advice}`, "item_not_found");
  }

  /** The whole conversation. One id can be given any number of times, so what they stand for has a limit too. */
  function itemsOf({ previous_response_id: previous, input }: ResponsesRequest): Item[] {
    let characters = 0;
    function expand(id: string, param: string): Item[] {
      const json = recall(id, param);
      characters += json.length;
      if (characters <= LARGEST_BYTES) return JSON.parse(json);
      const message = "The turns that the request refers to are over the limit of 20 MB. Refer to fewer.";
      throw new HttpError(413, "request_too_large", message, param);
    }
    return [
      ...(previous === undefined ? [] : expand(previous, "previous_response_id")),
      ...input.flatMap((item) => (item.type === "item_reference" ? expand(item.id, "input") : item)),
    ];
  }

  return {
    route: "responses",
    refersBack: ({ input, previous_response_id: previous }) =>
      [previous, ...list(input).map((item) => fields(item).id)].some((id) => kept.get(string(id)) !== undefined),
    read(body) {
      const request = readBody(responsesRequest, body);
      const items = itemsOf(request);
      // Whoever has this id can read the conversation, so it is not the run's, which is logged.
      const token = randomBytes(16).toString("hex");

      function keep(output: readonly OutputItem[]): void {
        if (request.store === false) return;
        const said = output.map((item) => (item.type === "reasoning" ? { type: item.type, id: item.id } : item));
        for (const item of said) kept.set(item.id, JSON.stringify([item]));
        kept.set(`resp_${token}`, JSON.stringify([...items, ...said]));
      }

      const warnings = [...unknownFields(responsesRequest, body), ...unknownFields(textOptions, body.text, "text.")];
      return { ask: { ...clientRequestOf(request, items), warnings }, replying: replyingTo(request, token, keep) };
    },
  };
}
