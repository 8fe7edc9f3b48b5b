import { createHash } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { boundedMap } from "../../answers/memo.ts";
import { untilAborted } from "../../core/abort.ts";
import type { Message, ModelRequest, Part } from "../../core/model.ts";
import { estimatePrompt, estimateTokens } from "../../core/tokens.ts";
import type { Call } from "./backend.ts";

/** How a provider caches prompts. */
export interface CachePolicy {
  /** It caches no shorter prefix. */
  readonly minTokens: number;
  /** It caches only up to a mark, and bills more for the write. */
  readonly needsMarks: boolean;
}

/** Fewer tokens than this are not worth a wait or a write. */
const LEAST_GAIN = 1024;
/** Providers keep a prefix for five minutes from its last use. */
const KEPT_MS = 280_000;
/** A prefix is cached as soon as its reply begins, so a very long reply is not waited for. */
const LONGEST_WAIT_MS = 120_000;
/** A prefix that this many different prompts have begun with is taken to be one that more will. */
const PROMPTS_TO_TRUST = 3;
/** Prompts part ways near their ends. */
const LAST_BREAKS = 64;
/** Room for about 50,000 prefixes. */
const REMEMBERED = 5_000_000;
const MOST_MARKS = 4;
const PARAGRAPH_BREAK = /(?<=\S)(?=\n\n+\S)/;

export function cachePolicy(name: string, takesMarks: boolean, isDiscounted: boolean): CachePolicy | undefined {
  if (name.includes("claude")) {
    const minTokens = /haiku-4|opus-4[-.][56]/.test(name)
      ? 4096
      : /haiku|sonnet-4[-.]6|opus-4[-.]7/.test(name)
        ? 2048
        : 1024;
    return takesMarks ? { minTokens, needsMarks: true } : undefined;
  }
  const minTokens = /gemini-2/.test(name) ? 2048 : /gemini/.test(name) ? 4096 : 1024;
  return isDiscounted ? { minTokens, needsMarks: false } : undefined;
}

/** What is known of one prefix, over all the prompts that begin with it. */
interface Prefix {
  /** Requests that have yet to be let go. */
  waiting: number;
  prompts: number;
  lastPrompt?: string;
  warmUntil: number;
  /** Resolves, to whether it was written, when the request that writes it ends. */
  writing?: Promise<boolean>;
  /** Where its writer cut the text into blocks. A reader has to cut it alike. */
  cuts: readonly number[];
}

/** A place in one prompt where a prefix ends: after this many of its pieces. */
interface Boundary {
  readonly pieces: number;
  readonly tokens: number;
  readonly prefix: Prefix;
  /** What comes before the last user turn, such as instructions and examples. */
  readonly endsFixedText: boolean;
}

/** One request's dealings with the cache. */
export interface CacheUse {
  /** Resolves when the request should go, which is after another has written a prefix that it shares. */
  readonly ready: Promise<void>;
  /** The call as it is to be sent now. */
  marked(call: Call): Call;
  end(wasAnswered: boolean): void;
}

interface Terms {
  readonly signal: AbortSignal;
  /** More samples of this very prompt are to follow. */
  readonly repeats?: boolean;
  /** It goes in a batch, where nothing can wait and the provider finds what hits it can. */
  readonly isBatched?: boolean;
}

/**
 * Has one request write a shared prefix to a provider's cache while the others wait to read it. A write costs extra, so
 * a prefix is written only when another request is known to need it, or several prompts have already begun with it.
 */
export function createPromptCache({ minTokens, needsMarks }: CachePolicy) {
  const prefixes = boundedMap<Prefix>(REMEMBERED);
  const read = new WeakMap<ModelRequest, Boundary[]>();

  function boundariesOf(request: ModelRequest): Boundary[] {
    const ends = prefixEnds(request).filter(({ tokens }) => tokens >= minTokens);
    const whole = ends.at(-1)?.key;
    return ends.map(({ key, ...end }) => {
      const prefix = prefixes.get(key) ?? { waiting: 0, prompts: 0, warmUntil: 0, cuts: [] };
      prefixes.set(key, prefix);
      if (prefix.lastPrompt !== whole) prefix.prompts++;
      prefix.lastPrompt = whole;
      return { ...end, prefix };
    });
  }

  return (request: ModelRequest, { signal, repeats, isBatched }: Terms): CacheUse | undefined => {
    const boundaries = read.get(request) ?? boundariesOf(request);
    read.set(request, boundaries);
    const whole = boundaries.at(-1);
    if (!whole) return undefined;
    const warmest = () => boundaries.findLast(({ prefix }) => prefix.warmUntil > Date.now());
    const worthWriting = () => {
      const held = warmest()?.tokens ?? 0;
      return boundaries.filter(({ tokens }) => tokens - held >= LEAST_GAIN);
    };
    const queue = (change: number) => {
      for (const { prefix } of boundaries) prefix.waiting += change;
    };
    let writes: Boundary[] = [];
    let sent:
      | { readonly at: number; readonly marks: readonly Boundary[]; readonly cuts: readonly number[] }
      | undefined;
    let release = (_wasWritten: boolean): void => {};
    let timer: NodeJS.Timeout | undefined;

    function choose(): Boundary[] {
      const open = worthWriting();
      const isTrusted = ({ prefix }: Boundary) => needsMarks && !isBatched && prefix.prompts >= PROMPTS_TO_TRUST;
      const last = open.findLast((one) => one.prefix.waiting > 1 || (repeats && one === whole) || isTrusted(one));
      if (!last) return [];
      // A mark within what is written anyway is free, and lets a prompt that shares less read that much.
      const within = boundaries.filter(({ pieces }) => pieces < last.pieces && pieces > (warmest()?.pieces ?? 0));
      const shared = isBatched ? undefined : within.findLast(({ prefix }) => prefix.prompts > 1);
      return [...within.filter((one) => one === shared || one.endsFixedText), last];
    }

    async function takeTurn(): Promise<void> {
      // So that the requests of one step, and of rows that start together, know of each other.
      await nextTurn();
      for (;;) {
        const writing = worthWriting().findLast(({ prefix }) => prefix.writing)?.prefix.writing;
        if (!writing) break;
        // Where the writer failed, so might the next, and all would fail one after another.
        if (!(await untilAborted(signal, () => writing))) return;
      }
      writes = choose();
      if (isBatched) return;
      const writing = new Promise<boolean>((resolve) => {
        release = resolve;
      });
      for (const { prefix } of writes) prefix.writing = writing;
    }

    function settle(wasWritten: boolean): void {
      clearTimeout(timer);
      for (const { prefix, pieces } of wasWritten && sent ? sent.marks : []) {
        prefix.warmUntil = (sent?.at ?? 0) + KEPT_MS;
        prefix.cuts = sent?.cuts.filter((cut) => cut <= pieces) ?? [];
      }
      for (const { prefix } of writes) prefix.writing = undefined;
      writes = [];
      release(wasWritten);
    }

    queue(1);
    return {
      ready: isBatched ? takeTurn() : takeTurn().finally(() => queue(-1)),
      marked(call) {
        const warm = warmest();
        const marks = [...(warm ? [warm] : []), ...writes.filter(({ pieces }) => pieces > (warm?.pieces ?? 0))];
        const cuts = [...(warm?.prefix.cuts ?? []), ...marks.map(({ pieces }) => pieces)];
        // A cache that needs no marks keeps the whole of every prompt.
        sent = { at: Date.now(), marks: needsMarks ? marks : boundaries, cuts };
        clearTimeout(timer);
        if (writes.length > 0 && !isBatched) timer = setTimeout(settle, LONGEST_WAIT_MS, true);
        return needsMarks && marks.length > 0 ? withMarks(call, cuts, marks.slice(-MOST_MARKS)) : call;
      },
      end: (wasAnswered) => (isBatched ? queue(-1) : settle(wasAnswered)),
    };
  };
}

/** A user's turn is cut at its paragraphs, since a step's own words follow the problem there. Any other turn is one piece. */
function piecesOf(message: Message): Part[] | undefined {
  if (message.role !== "user") return undefined;
  const parts: readonly Part[] =
    typeof message.content === "string" ? [{ type: "text", text: message.content }] : message.content;
  return parts.flatMap((part): Part[] =>
    part.type === "text" ? part.text.split(PARAGRAPH_BREAK).map((text) => ({ type: "text", text })) : [part],
  );
}

function prefixEnds(request: ModelRequest) {
  const { messages, tools, toolChoice, schema, reasoningEffort } = request;
  // These stand ahead of the messages in what a provider caches.
  const digest = createHash("sha256").update(JSON.stringify([tools, toolChoice, schema, reasoningEffort]));
  const lastAsked = messages.findLastIndex(({ role }) => role === "user");
  const all = messages.flatMap((message, index) =>
    (piecesOf(message) ?? [message]).map((piece, place, { length }) => ({
      piece,
      opensTurn: place === 0,
      endsFixedText: index === lastAsked - 1 && place === length - 1,
    })),
  );
  let tokens = estimatePrompt({ messages: [], tools, schema });
  return all.flatMap(({ piece, opensTurn, endsFixedText }, index) => {
    digest.update(JSON.stringify([opensTurn, piece]));
    if ("text" in piece) tokens += estimateTokens(piece.text);
    else tokens += estimatePrompt({ messages: ["role" in piece ? piece : { role: "user", content: [piece] }] });
    const isKept = endsFixedText || index >= all.length - LAST_BREAKS;
    return isKept ? [{ key: digest.copy().digest("base64"), pieces: index + 1, tokens, endsFixedText }] : [];
  });
}

function withMarks(call: Call, cuts: readonly number[], marks: readonly Boundary[]): Call {
  const cacheMarks = new Set<Message | Part>();
  const isMarked = (count: number) => marks.some(({ pieces }) => pieces === count);
  let count = 0;
  const messages = call.request.messages.map((message): Message => {
    if (message.role !== "user") {
      if (isMarked(++count)) cacheMarks.add(message);
      return message;
    }
    const content: Part[] = [];
    for (const part of typeof message.content === "string"
      ? [{ type: "text", text: message.content } as const]
      : message.content) {
      let isOpen = false;
      for (const piece of piecesOf({ role: "user", content: [part] }) ?? []) {
        const before = isOpen ? content.pop() : undefined;
        const block =
          before?.type === "text" && piece.type === "text" ? { ...piece, text: before.text + piece.text } : piece;
        content.push(block);
        isOpen = !cuts.includes(++count);
        if (isMarked(count)) cacheMarks.add(block);
      }
    }
    return { role: "user", content };
  });
  return { ...call, request: { ...call.request, messages }, cacheMarks };
}
