import type { Json } from "../../core/json.ts";
import { isRecord } from "../../core/json.ts";
import type { Tool } from "../../core/tool.ts";
import type { WikipediaOptions } from "./options.ts";
import { notFound, resultsFor, summaryOf } from "./page.ts";
import type { Page } from "./source.ts";
import { wikiOf } from "./wiki.ts";

const OWNER = "wikipedia";
const MOST_RESULTS = 10;
/** Requests wait their turn, and a busy site may ask for a minute's pause. */
const TIMEOUT_SECONDS = 180;

/** Search and lookup for any agent. Neither keeps state, so a lookup names its page. */
export async function wikipediaTools(options: WikipediaOptions = {}): Promise<Tool[]> {
  // What a tool throws goes to the model, so a mistake in setting it up has to be found here.
  const source = await wikiOf(OWNER, options).open();

  function pageTool(name: string, description: string, fields: string[], show: (page: Page, input: Json) => string) {
    return {
      name,
      description,
      parameters: {
        type: "object",
        properties: Object.fromEntries(fields.map((field) => [field, { type: "string" }])),
        required: fields,
        additionalProperties: false,
      },
      readOnly: true,
      timeoutSeconds: TIMEOUT_SECONDS,
      validate: (input) => fields.map((field) => textIn(input, field)),
      async run(input, { signal }) {
        const title = textIn(input, "title");
        const found = await source.search(title, signal);
        return "page" in found ? `${found.page.title}\n${show(found.page, input)}` : notFound(title, found.similar);
      },
    } satisfies Tool;
  }

  return [
    pageTool(
      "wikipedia_search",
      "Shows the start of the encyclopedia page with this title, or else lists similar titles.",
      ["title"],
      summaryOf,
    ),
    pageTool(
      "wikipedia_lookup",
      "Shows the sentences that have the keyword, in the encyclopedia page with this title.",
      ["title", "keyword"],
      (page, input) =>
        resultsFor(page, textIn(input, "keyword")).slice(0, MOST_RESULTS).join("\n") || "No sentence has that keyword.",
    ),
  ];
}

function textIn(input: Json, field: string): string {
  const value = isRecord(input) ? input[field] : undefined;
  if (typeof value === "string" && value.trim()) return value.trim();
  throw new Error(`It needs "${field}", as text.`);
}
