import { isUtf8 } from "node:buffer";
import { untilAborted } from "../core/abort.ts";
import { DEEPEST_JSON, isRecord, isTooDeep } from "../core/json.ts";
import type { Fields } from "../models/remote/untyped-json.ts";
import { badRequest, HttpError } from "./errors.ts";

export const LARGEST_BYTES = 20 * 1024 * 1024;

/** The request's JSON. A body that is too large is refused without being read to its end. */
export async function bodyOf(request: Request, signal: AbortSignal): Promise<Fields> {
  if (Number(request.headers.get("content-length")) > LARGEST_BYTES) throw tooLarge();
  const body = parsed(await untilAborted(signal, () => textOf(request)));
  if (!isRecord(body)) throw badRequest(null, "The request's body is not a JSON object. Send one.");
  if (isTooDeep(body)) throw badRequest(null, `The request's JSON is nested over ${DEEPEST_JSON} deep. Flatten it.`);
  return body;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

async function textOf({ body }: Request): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  // Cancelling would close the connection before the refusal is sent.
  for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length;
    if (bytes > LARGEST_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  const whole = Buffer.concat(chunks);
  // Decoding would put a mark in place of each stray letter, and the model would be asked something else.
  if (!isUtf8(whole)) throw badRequest(null, "The request's body is not UTF-8. Send it in UTF-8, uncompressed.");
  return new TextDecoder().decode(whole);
}

function tooLarge(): HttpError {
  return new HttpError(413, "request_too_large", "The request's body is over the limit of 20 MB. Send less.");
}
