import { isDeepStrictEqual } from "node:util";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { markIntegers } from "../../answers/tool-calls/tool-arguments.ts";
import { CoppiceError, messageOf } from "../../core/errors.ts";
import { isRecord, type Json, type JsonObject, parseStrictly } from "../../core/json.ts";
import type { Tool } from "../../core/tool.ts";
import { inputCheck } from "../input.ts";
import { markTools, toolsNamed } from "../marks.ts";
import { toolsOf } from "../tool-set.ts";
import { loadSdk } from "./sdk.ts";
import { type McpServer, readServer, type Server } from "./server.ts";
import { openSession, type Session } from "./session.ts";

export interface McpTools {
  /** The name that it was given, or else the one that it gives itself. */
  readonly name: string;
  readonly tools: readonly Tool[];
  /** Ends the server's process, or the session with it. */
  close(): Promise<void>;
}

const LONGEST_NAME = 64;

/** Starts an MCP server, or connects to one over HTTP, and gives its tools. */
export async function mcpTools(given: McpServer): Promise<McpTools> {
  const server = readServer(given);
  const sdk = await loadSdk();
  const session = await openSession(sdk, server).catch((error: unknown) => {
    if (error instanceof CoppiceError) throw error;
    throw new CoppiceError("input", `${server.title} did not start. ${server.hide(messageOf(error))}`);
  });
  try {
    return {
      name: server.name ?? session.ownName ?? "mcp",
      tools: offered(server, session),
      close: session.close,
    };
  } catch (error) {
    await session.close();
    throw new CoppiceError("input", `${server.title}: ${messageOf(error)}`, { cause: error });
  }
}

/** MCP allows names, such as `files.read`, that providers refuse. */
export function portableName(name: string): string {
  const portable = name.replace(/[^\w-]/g, "_").slice(0, LONGEST_NAME);
  return portable.toLowerCase() === "finish" ? `${portable}_tool` : portable;
}

function offered(server: Server, session: Session): readonly Tool[] {
  // A tool that runs only as a background task cannot be called and waited for.
  const callable = session.listed.filter(({ execution }) => execution?.taskSupport !== "required");
  if (callable.length === 0) throw new Error("it offers no tools.");
  const all = callable.map((listed): Tool => {
    const { name, title, description = title, inputSchema, annotations: hints = {} } = listed;
    const parameters = inputSchema as JsonObject;
    return {
      name: portableName(server.prefix + name),
      description,
      parameters,
      validate: validatorOf(name, parameters),
      run: async (input, { signal }) =>
        textOf(server, await session.call(name, markIntegers(input, parameters) as JsonObject, signal)),
      readOnly: hints.readOnlyHint === true,
      // Left unset, it follows `readOnly`, which the user may still mark.
      repeatable: hints.idempotentHint || undefined,
      timeoutSeconds: server.timeoutSeconds,
    };
  });

  // The user's settings name tools as the server does.
  const renamed = (names: boolean | readonly string[]) =>
    typeof names === "boolean" ? names : names.map((name) => portableName(server.prefix + name));
  const { only = true, requireApproval = false, readOnly = false } = server;
  const chosen = toolsOf(toolsNamed(all, renamed(only)));
  return markTools(chosen, { requireApproval: renamed(requireApproval), readOnly: renamed(readOnly) });
}

/** The server checks its own input too, so a schema that cannot be used here is left to it. */
function validatorOf(name: string, parameters: JsonObject) {
  let check: ((input: unknown) => unknown) | undefined;
  return (input: Json): void => {
    try {
      check ??= inputCheck(name, parameters);
      check(input);
    } catch (error) {
      if (!(error instanceof CoppiceError)) throw error;
    }
  };
}

function textOf({ hide }: Server, result: unknown): string {
  const { content = [], structuredContent, isError } = result as CallToolResult;
  const parts = content.map(partText);
  // The text may be a mere summary of the structured result, or the same again.
  if (structuredContent !== undefined && !repeats(parts, structuredContent))
    parts.push(JSON.stringify(structuredContent));
  const text = hide(parts.join("\n"));
  if (isError) throw new Error(text || "the server gave no reason.");
  return text;
}

/** Python's SDK wraps a result that is no object in a field of one, and writes a list as a part for each item. */
function repeats(parts: readonly string[], structured: unknown): boolean {
  const values = isRecord(structured) ? Object.values(structured) : [];
  const inner = values.length === 1 ? values : [];
  const says = (part: string | undefined, value: unknown) =>
    part === value || isDeepStrictEqual(parseStrictly(part ?? ""), value);
  if ([structured, ...inner].some((value) => parts.some((part) => says(part, value)))) return true;
  const [items] = inner;
  return Array.isArray(items) && items.length > 0 && items.every((item, index) => says(parts[index], item));
}

/** An observation is text, and pages of base64 would only fill the context. */
function partText(part: ContentBlock): string {
  if (part.type === "text") return part.text;
  if (part.type === "resource_link") return `[${part.name}: ${part.uri}]`;
  if (part.type !== "resource") return `[${part.mimeType}, not shown]`;
  return "text" in part.resource ? part.resource.text : `[${part.resource.uri}, not shown]`;
}
