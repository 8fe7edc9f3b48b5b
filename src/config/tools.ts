import { resolve } from "node:path";
import { CoppiceError } from "../core/errors.ts";
import { unknownName } from "../core/suggest.ts";
import type { Tool } from "../core/tool.ts";
import { wikipediaTools } from "../environments/wikipedia/tools.ts";
import { calculator } from "../tools/calculator/index.ts";
import { documentSearch } from "../tools/document-search.ts";
import { markTools } from "../tools/marks.ts";
import type { McpServer } from "../tools/mcp/server.ts";
import { type McpTools, mcpTools, portableName } from "../tools/mcp/tools.ts";
import { type Tools, toolsOf } from "../tools/tool-set.ts";
import { isModulePath, loadTools } from "./modules.ts";
import { parseSpec, plainOptions } from "./spec.ts";

/** What the flags or a config file say about tools. */
export interface ToolSources {
  /** Text is what `--tool` takes. */
  readonly tools?: Tools | readonly (Tool | string)[];
  readonly mcpServers?: Readonly<Record<string, McpServer & { readonly disabled?: boolean }>>;
  readonly requireApproval?: readonly string[];
  readonly readOnly?: readonly string[];
}

interface Place {
  /** Where relative paths start, and servers run. */
  readonly folder: string;
  readonly onWarning?: (message: string) => void;
}

const FORMS = ["calculator", "wikipedia", "docs:DIR", "mcp:COMMAND", "mcp:URL", "FILE.ts"];

/** Turns names into tools, and starts the servers among them. If it throws, it leaves none running. */
export async function openTools(sources: readonly ToolSources[], place: Place): Promise<Omit<McpTools, "name">> {
  const listed = sources.flatMap(({ tools = [] }) => entriesOf(tools));
  const specs = [...new Set(listed.filter((entry) => typeof entry === "string"))];
  const given = listed.filter((entry) => typeof entry !== "string");
  const local = toolsOf(given, await localTools(specs, place));

  const configured = sources.flatMap(({ mcpServers = {} }) => Object.entries(mcpServers));
  const wanted: McpServer[] = [
    ...configured.flatMap(([name, { disabled, ...server }]) => (disabled ? [] : [{ name, ...server }])),
    ...after("mcp:", specs).map(serverAt),
  ];
  const started = await Promise.allSettled(
    wanted.map((server) => mcpTools({ ...server, cwd: resolve(place.folder, String(server.cwd ?? ".")) })),
  );
  const servers = started.flatMap((one) => (one.status === "fulfilled" ? [one.value] : []));
  const close = async (): Promise<void> => {
    await Promise.all(servers.map((server) => server.close()));
  };
  // An idle server keeps no process alive, so this is the end of whatever is running.
  if (servers.length > 0) process.once("beforeExit", close);
  try {
    const failed = started.find((one) => one.status === "rejected");
    if (failed) throw failed.reason;
    const requireApproval = sources.flatMap((source) => source.requireApproval ?? []);
    const readOnly = sources.flatMap((source) => source.readOnly ?? []);
    return { tools: markTools(toolsOf(local, setApart(servers, local)), { requireApproval, readOnly }), close };
  } catch (error) {
    await close();
    throw error;
  }
}

function entriesOf(tools: NonNullable<ToolSources["tools"]>): readonly (Tool | string)[] {
  if (typeof tools === "string") return [tools];
  return Array.isArray(tools) ? tools : toolsOf(tools as Tools);
}

function after(prefix: string, specs: readonly string[]): string[] {
  const rests = specs.filter((spec) => spec.startsWith(prefix)).map((spec) => spec.slice(prefix.length).trim());
  if (!rests.includes("")) return rests;
  const forms = FORMS.filter((form) => form.startsWith(prefix)).join(" or ");
  throw new CoppiceError("input", `The tool "${prefix}" is not complete. Write ${forms}.`);
}

async function localTools(specs: readonly string[], { folder, onWarning }: Place): Promise<Tool[]> {
  const tools: Tool[] = [];
  for (const spec of specs.filter((one) => !/^(?:docs|mcp):/.test(one))) {
    if (spec === "calculator") tools.push(calculator);
    else if (/^wikipedia(?:\(|$)/.test(spec))
      tools.push(...(await wikipediaTools(plainOptions(parseSpec(spec), folder))));
    else if (isModulePath(spec)) tools.push(...(await loadTools(resolve(folder, spec))));
    // The rest of an unknown form is left out, since it may be a command or an address with a key in it.
    else throw unknownName("tool", spec.replace(/([:\s]).*/s, "$1"), FORMS);
  }
  const folders = documentFolders([{ tools: specs }], folder);
  return folders.length > 0 ? [...tools, await documentSearch(folders, { onWarning })] : tools;
}

export function documentFolders(sources: readonly ToolSources[], folder: string): string[] {
  const specs = sources.flatMap(({ tools = [] }) => entriesOf(tools)).filter((entry) => typeof entry === "string");
  return after("docs:", [...new Set(specs)]).map((path) => resolve(folder, path));
}

/** An address, or a command whose words are split at spaces outside quotes. No shell is involved. */
function serverAt(text: string): McpServer {
  if (/^https?:\/\//i.test(text)) return { url: text };
  const quoted = /"([^"]*)"|'([^']*)'/g;
  if (/["']/.test(text.replace(quoted, ""))) throw new CoppiceError("input", "An mcp: command has an unclosed quote.");
  const words = (text.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? []).map((word) => word.replace(quoted, "$1$2"));
  const start = words.findIndex((word) => !/^\w+=/.test(word));
  const env = Object.fromEntries(words.slice(0, start).map((word) => word.split(/=(.*)/s)));
  const [command, ...args] = start < 0 ? [] : words.slice(start);
  return { command, args, env };
}

/** A server's tool whose name is taken twice goes by the server's name too, as in `github_search`. */
function setApart(servers: readonly McpTools[], local: readonly Tool[]): Tool[] {
  const names = [...local, ...servers.flatMap(({ tools }) => tools)].map(({ name }) => name);
  const clashes = ({ name }: Tool) => names.indexOf(name) !== names.lastIndexOf(name);
  return servers.flatMap((server) =>
    server.tools.map((tool) => (clashes(tool) ? { ...tool, name: portableName(`${server.name}_${tool.name}`) } : tool)),
  );
}
