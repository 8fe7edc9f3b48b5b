import { bearerToken, foreignSource, matchesSecret } from "../http/access.ts";
import { HttpError } from "./errors.ts";
import type { HandlerOptions } from "./options.ts";

export function keyOf({ key = process.env.COPPICE_SERVER_KEY }: Pick<HandlerOptions, "key">): string | undefined {
  return key?.trim() || undefined;
}

/** Gives a function that throws for a request that may not be served. */
export function accessCheck(options: HandlerOptions): (request: Request) => void {
  const key = keyOf(options);
  return (request) => {
    if (key !== undefined) {
      if (matchesSecret(bearerToken(request), key)) return;
      const message = "The API key is missing or wrong. Send the server's key as a Bearer token.";
      throw new HttpError(401, "invalid_api_key", message);
    }
    const foreign = foreignSource(request, options);
    if (!foreign) return;
    const [what, setting] =
      "host" in foreign ? [`under the name ${foreign.host}`, "hosts"] : [`pages from ${foreign.origin}`, "origins"];
    const advice = `Set COPPICE_SERVER_KEY, or add it to "${setting}".`;
    throw new HttpError(403, "forbidden", `With no key, the server does not answer ${what}. ${advice}`);
  };
}
