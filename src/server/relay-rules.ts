import { generousTokens } from "../core/tokens.ts";
import { LIMIT_FIELDS } from "../models/openai/request.ts";
import { amount, count, type Fields, fields, list, string } from "../models/remote/untyped-json.ts";
import { badRequest } from "./errors.ts";
import { checkAddress, type Target } from "./job.ts";
import { limitsTokens, roomForReplies } from "./limits.ts";

/** With these, a gateway would go to another model or address, or a provider to what is stored in the operator's account. */
const REDIRECTING = [
  "models",
  "fallbacks",
  "api_base",
  "base_url",
  "extra_body",
  "prompt",
  "conversation",
  "background",
];
/** Ways to switch on a provider's own tools from outside `tools`. They reach the web, and are billed beside the tokens. */
const PROVIDERS_TOOLS = ["web_search_options", "search_parameters", "plugins", "mcp_servers", "data_sources"];
/** Providers refuse a limit above the model's own, and nearly every model can write this much. */
const USUAL_REPLY_TOKENS = 8192;
/** A quoted name inside a string has a backslash before its closing quote, so this finds only real fields. */
const REFERENCE = /"(url|\w+_url|file_id)":"([^"]*)"/g;
const INLINE_FILE = /"data:[^"]*"/g;
const FILE_TOKENS = 1600;

/** A client sends a reply's citations back with it. Nothing opens those. */
const withoutCitations = (field: string, value: unknown) => (field === "annotations" ? undefined : value);

/** The body to hand on: the client's own, with a limit on the reply where the budget needs one. Throws where it may not go. */
export function relayable(body: Fields, limitField: string, { budget = {}, model }: Target): Fields {
  const barred = [...REDIRECTING, ...PROVIDERS_TOOLS].find((field) => body[field]);
  if (barred) throw badRequest(barred, `A request cannot set "${barred}" here. Leave it out.`);
  if (list(body.tools).some((tool) => !["function", "custom"].includes(string(fields(tool).type)))) {
    throw badRequest("tools", "Only tools that the client runs are served here. Leave out the provider's own.");
  }
  const conversation = JSON.stringify([body.messages, body.input], withoutCitations);
  for (const [, field, value = ""] of conversation.matchAll(REFERENCE)) {
    if (field === "file_id")
      throw badRequest(null, "A request cannot name a stored file. Send its content as a data URL.");
    checkAddress(value);
  }
  const replies = count(body.n ?? 1) ?? 0;
  if (replies < 1 || replies > (budget.calls ?? Infinity)) {
    throw badRequest(
      "n",
      `n must be from 1 to ${budget.calls}, the limit of calls for one request.`,
      "budget_exceeded",
    );
  }
  if (!limitsTokens(budget)) return body;

  const text = JSON.stringify(body);
  const prompt = generousTokens(text.replace(INLINE_FILE, "")) + FILE_TOKENS * (text.match(INLINE_FILE)?.length ?? 0);
  // To some servers, 0 and -1 mean no limit.
  const given = LIMIT_FIELDS.filter((field) => body[field] != null).map((field) => amount(body[field]) || Infinity);
  const wanted = given.length > 0 ? Math.max(...given) : undefined;
  const room = Math.floor(roomForReplies(budget, model, prompt, wanted && wanted * replies) / replies);
  if (room === Infinity || body[limitField] != null) return body;
  // The limit goes under the one name that this endpoint is known to heed.
  const unlimited = Object.fromEntries(Object.entries(body).filter(([field]) => !LIMIT_FIELDS.includes(field)));
  return { ...unlimited, [limitField]: wanted ?? Math.max(1, Math.min(room, model.replyTokens ?? USUAL_REPLY_TOKENS)) };
}
