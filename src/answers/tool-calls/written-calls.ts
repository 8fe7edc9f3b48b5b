import { hash, isRecord, parseStrictly } from "../../core/json.ts";
import type { Reply, ToolCall, ToolDefinition } from "../../core/model.ts";
import { jsonValues } from "../typed/json.ts";
import { readArguments, writeArguments } from "./tool-arguments.ts";

type Call = Omit<ToolCall, "id">;

/** Tool calls that stand in a reply's text, where a server did not take them out. */
export interface WrittenCalls {
  readonly before: string;
  /** One with no name stands for a call that cannot be read, or that may be only a quotation. */
  readonly calls: readonly Call[];
}

/** Calls that follow one another in a text. */
interface Run {
  readonly calls: readonly Call[];
  readonly start: number;
  readonly end: number;
  /** Markup opens one more, which cannot be read. */
  readonly isBroken: boolean;
}

const FENCE = "```";
/** The tags by which chat templates open a call, such as `<tool_call>`, `[TOOL_CALLS]` and `<｜tool▁call▁begin｜>`. */
const CALL_TAG =
  /[<[][|｜]?(?:\w{1,12}[:｜])?(?:(?:start_)?(?:tool|function)[_▁]?(?:call|use|request)s?(?:[_▁](?:section_)?(?:begin|start))?|python_tag|start_action)[|｜]?(?:>|\](?!\())/;
/** Markup that runs on into the tool's name. */
const NAME_TAG = /<function=|<(?:function|invoke) name="|\bto=(?=functions\.)/;
const MARKUP = new RegExp(`${CALL_TAG.source}|${NAME_TAG.source}`, "i");
/** Where a call can begin. Code is matched too, so that what it quotes is passed over. */
const START = new RegExp(
  `(${MARKUP.source})|\`\`\`|\`[^\`\\n]+\`|\\[\\s*\\{|\\{|^ *(?:tool call: |\\[)?[\\w.-]{1,80}(?:\\(| ?\\{)`,
  "gim",
);
/** What templates put round and between calls, and between a call's name and its arguments. */
const FILLER = new RegExp(
  String.raw`(?:${CALL_TAG.source}|<\|(?:start|channel)\|>(?:assistant|commentary|analysis)|(?:function)?<[|｜][\w▁]+[|｜]>|</[\w:｜]+>|\[CALL_ID\]\w+|\[[A-Z_/]+\]|\`\`\`\w*|json(?=\s*[<{])|tool call:|print\((?=[\w.]+\()|[\s,;[\])]){0,200}`,
  "iy",
);
const NAME = new RegExp(String.raw`(?:${NAME_TAG.source})?(?:functions\.|default_api\.)?([\w.-]+)(?::\d+|"?>)?`, "y");
const XML_ARGUMENT =
  /\s*<(?:parameter(?:=| name=")([^">]+)[^>]*|arg_key>([^<]+)<\/arg_key>\s*<arg_value)>\n?(.*?)\n?<\/(?:parameter|arg_value)>/sy;
const CLOSING_TAG = /\s*<\//y;
/** A quote opens a string only where a value can begin, so neither an apostrophe nor an escaped quote does. */
const STRING_OR_BRACKET = /(?<!\\)"(?:[^"\\\n]|\\.)*"|(?<=[=:,([{] ?)'(?:[^'\\\n]|\\.)*'|[[\](){}]/g;
const HARMONY = /<\|(?:start|channel)\|>\w+|<\|\w+\|>|(?:assistant)?commentary $/g;
const ANSWER_LABEL = /^\W{0,8}(?:final )?answer\W{0,3}:/im;
const INVENTED_RESULT = /^\W{0,8}(?:observation|result|tool.(?:response|result|output))/i;

const NAME_FIELDS = ["name", "tool", "tool_name", "function", "action"];
const ARGUMENT_FIELDS = ["arguments", "parameters", "params", "args", "input", "action_input", "tool_input"];
const OTHER_FIELDS = ["id", "tool_call_id", "type", "thought", "description"];
/** Each can cost a search to the end of the text. */
const MOST_FALSE_STARTS = 20;

/** A reply as its server should have sent it: its calls out of its text, and their arguments in plain JSON. */
export function withToolCalls(reply: Reply, tools: readonly ToolDefinition[] = []): Reply {
  if (tools.length === 0) return reply;
  const { text, inputTokens } = reply;
  const names = tools.map(({ name }) => name);
  const written = reply.toolCalls?.length ? undefined : writtenCalls(text, names);
  // Mistral takes no id but one of nine letters and digits.
  const made = written?.calls.map((call, i) => ({ id: hash([text, inputTokens, i]).slice(0, 9), ...call }));
  const toolCalls = (made ?? reply.toolCalls)?.map((call) => {
    const schema = tools.find(({ name }) => name === call.name)?.parameters;
    const input = schema && readArguments(call.arguments, schema);
    // Plain JSON stays as it was written, unless it may have a long integer in quotes.
    const isPlain = /^\{(?!.*"-?\d{16})/s.test(call.arguments) && hash(input) === hash(parseStrictly(call.arguments));
    return input && (written || !isPlain) ? { ...call, arguments: writeArguments(input, schema) } : call;
  });
  return toolCalls ? { ...reply, text: written?.before ?? text, toolCalls } : reply;
}

/**
 * A template's markup makes a call, whatever it names. Plain JSON or Python makes one only if it names one of the tools,
 * and stands apart from the prose.
 */
export function writtenCalls(text: string, tools: readonly string[]): WrittenCalls | undefined {
  const starts = new RegExp(START);
  let falseStarts = 0;
  for (let start = starts.exec(text); start && falseStarts < MOST_FALSE_STARTS; start = starts.exec(text)) {
    const { 0: opening, 1: markup, index } = start;
    const run = callsFrom(text, index, tools);
    const isSuspect = markup !== undefined || run.calls.some(({ name }) => tools.includes(name));
    const found = isSuspect ? judged(text, run, markup !== undefined, tools) : undefined;
    if (found) return found;
    const bracket = opening.startsWith("[") ? index : starts.lastIndex - 1;
    const close = opening === FENCE ? text.indexOf(FENCE, starts.lastIndex) + 2 : closingBracket(text, bracket);
    if (close > bracket) starts.lastIndex = close + 1;
    if (isSuspect || run.calls.length > 1 || (close <= bracket && !opening.startsWith("`"))) falseStarts++;
  }
  // A reply that opens as a call of one of the tools is no answer, even if the call cannot be read.
  const [, inJson, inXml] =
    /^\s*(?:\{\s*"name": ?"([\w.-]+)",\s*"(?:arguments|parameters)"|<([\w.-]+)>\s*<)/.exec(text) ?? [];
  const isBroken = tools.includes(inXml ?? "") || (tools.includes(inJson ?? "") && jsonValues(text).length === 0);
  return isBroken ? { before: "", calls: [{ name: "", arguments: text }] } : undefined;
}

/** Whether calls are made or only quoted, by where they stand. Where that is not certain, the model has to say. */
function judged(text: string, run: Run, hasMarkup: boolean, tools: readonly string[]): WrittenCalls | undefined {
  const { calls, start, end } = run;
  const [lead, own, after] = [text.slice(0, start).replace(HARMONY, " "), text.slice(start, end), text.slice(end)];
  const made = { before: lead.trim(), calls };
  const unclear = { ...made, calls: [{ name: "", arguments: own + after }] };
  const isAnnounced = /\baction\W*$/i.test(made.before.slice(-12));
  const opensLine = isAnnounced || !lead.slice(lead.lastIndexOf("\n") + 1).trim();
  if (hasMarkup && (opensLine || (calls.length > 0 && !after))) return run.isBroken ? unclear : made;

  const closesBlock = own.startsWith(FENCE) ? own.includes(FENCE, 3) : own.includes("\n", own.trimEnd().length);
  const standsApart = !after || (opensLine && closesBlock);
  if (!standsApart || !calls.some(({ name }) => tools.includes(name)) || ANSWER_LABEL.test(lead)) return undefined;
  if (!made.before || !after || isAnnounced || INVENTED_RESULT.test(after)) return made;
  return ANSWER_LABEL.test(after) ? undefined : unclear;
}

/** The index of the bracket that closes the one at `start`, or -1. */
export function closingBracket(text: string, start: number): number {
  const open = text.charAt(start);
  const close = { "[": "]", "(": ")", "{": "}" }[open];
  if (!close) return -1;
  let depth = 0;
  for (const { 0: sign, index } of text.slice(start).matchAll(STRING_OR_BRACKET)) {
    if (sign === open) depth++;
    else if (sign === close && --depth === 0) return start + index;
  }
  return -1;
}

function callsFrom(text: string, start: number, tools: readonly string[]): Run {
  const calls: Call[] = [];
  for (let at = start; ; ) {
    const end = pastFiller(text, at);
    const hasMarkup = MARKUP.test(text.slice(at, end)) || text.slice(end, end + 20).search(NAME_TAG) === 0;
    const next = (text[end] === "{" ? jsonCallsAt : namedCallAt)(text, end, tools, hasMarkup);
    if (!next) return { calls, start, end, isBroken: hasMarkup };
    calls.push(...next.calls);
    at = next.end;
  }
}

function jsonCallsAt(text: string, start: number, tools: readonly string[], hasMarkup: boolean) {
  const end = closingBracket(text, start) + 1;
  const calls = callsInJson(jsonValues(text.slice(start, end))[0], hasMarkup ? tools : []);
  return calls.length > 0 ? { calls, end } : undefined;
}

/** `{"name": "stock"}` may well be an answer, so only the tools in `needNoArguments` are called by a name alone. */
function callsInJson(value: unknown, needNoArguments: readonly string[]): Call[] {
  if (!isRecord(value)) return [];
  const wrapped = [value.tool_calls, value.tool_call, value.function_call, value.function].flat().filter(isRecord);
  if (wrapped.length > 0) return wrapped.flatMap((one) => callsInJson(one, needNoArguments));
  const fields = Object.keys(value).filter((field) => !OTHER_FIELDS.includes(field));
  const name = value[fields.find((field) => NAME_FIELDS.includes(field)) ?? ""];
  const input = value[fields.find((field) => ARGUMENT_FIELDS.includes(field)) ?? ""];
  if (typeof name !== "string" || fields.length > (input === undefined ? 1 : 2)) return [];
  // A tool's definition has a schema where a call has its arguments.
  if ("description" in value && Object(input).type === "object") return [];
  if (input === undefined && !needNoArguments.includes(name)) return [];
  return [
    {
      name: name.replace(/^functions\./, ""),
      arguments: typeof input === "string" ? input : JSON.stringify(input ?? {}),
    },
  ];
}

/** A name, and then its arguments in brackets or in XML. */
function namedCallAt(text: string, start: number, tools: readonly string[], hasMarkup: boolean) {
  const [head = "", name] = matchAt(NAME, text, start) ?? [];
  if (!name) return undefined;
  const called = (input: string, end: number) => ({ calls: [{ name, arguments: input }], end });
  let at = start + head.length;
  const pairs: [string, string][] = [];
  for (let pair = matchAt(XML_ARGUMENT, text, at); pair; pair = matchAt(XML_ARGUMENT, text, at)) {
    pairs.push([pair[1] ?? pair[2] ?? "", pair[3] ?? ""]);
    at += pair[0].length;
  }
  if (matchAt(CLOSING_TAG, text, at)) {
    return pairs.length > 0 || tools.includes(name) ? called(JSON.stringify(Object.fromEntries(pairs)), at) : undefined;
  }
  const open = text[at] === "(" ? at : pastFiller(text, at);
  const close =
    text[at] === "(" || (text[open] === "{" && (hasMarkup || tools.includes(name))) ? closingBracket(text, open) : -1;
  if (close < 0) return undefined;
  return called(text[open] === "{" ? text.slice(open, close + 1) : text.slice(open + 1, close), close + 1);
}

function pastFiller(text: string, start: number): number {
  return start + (matchAt(FILLER, text, start)?.[0].length ?? 0);
}

function matchAt(sticky: RegExp, text: string, index: number): RegExpExecArray | null {
  sticky.lastIndex = index;
  return sticky.exec(text);
}
