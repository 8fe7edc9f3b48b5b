import type { Review } from "../core/edits.ts";
import { isMove } from "../core/environment.ts";
import type { PendingCall } from "../core/tool.ts";
import { brief, printable } from "./format.ts";
import { lineReader } from "./line-reader.ts";
import { callText, moveLines } from "./run-progress.ts";
import type { StatusLine } from "./status-line.ts";

const HELP =
  "Enter accepts a thought, and any text takes its place. Tab fills in the model's text. Ctrl-D accepts all the rest.";
/** Stands for a line break while a thought is changed on one line. */
const BREAK = "⏎";

/** Puts each new thought, and each call that needs approval, to whoever is at standard input. */
export function person(line: StatusLine, settled: ReadonlySet<string>) {
  const lines = lineReader();
  const show = (text: string) => process.stderr.write(`${printable(text)}\n`);
  let queue: Promise<unknown> = Promise.resolve();
  let ended = false;
  let asking = false;
  let cutShort = false;
  if (process.stdin.isTTY) line.say(HELP);

  /** One question at a time, with progress held back meanwhile. */
  function inTurn<T>(question: () => Promise<T>): Promise<T | undefined> {
    const answer = queue.then(async () => {
      if (ended) return undefined;
      asking = true;
      const given = await line.hold(question);
      asking = false;
      return given;
    });
    queue = answer;
    return answer;
  }

  async function read(prompt: string, suggestion?: string): Promise<string | undefined> {
    const typed = await lines.ask(prompt, suggestion);
    ended ||= typed === undefined;
    return typed?.endsWith("\\") ? `${typed.slice(0, -1)}\n${(await read("… ")) ?? ""}` : typed;
  }

  async function rewriteOf(review: Review): Promise<string | undefined> {
    const { thought, error } = review;
    const written = textOf(review);
    if (error === undefined) show(`\n[${thought.step} ${thought.id.slice(0, 8)}]\n${written}${readingOf(review)}`);
    else show(`That cannot be used. ${error}`);
    const typed = await read("accept or rewrite> ", printable(written).replaceAll("\n", BREAK).replaceAll("\t", " "));
    const text = typed?.replaceAll(BREAK, "\n").trim();
    return text && text !== written ? text : undefined;
  }

  async function decisionOn(call: PendingCall): Promise<boolean | undefined> {
    show(`Allow ${callText(call)}? Answer y or n.`);
    for (let typed = await read("y/n> "); typed !== undefined; typed = await read("y/n> ")) {
      if (/^(?:y|yes|n|no)$/i.test(typed.trim())) return /^y/i.test(typed.trim());
      show("Answer y or n.");
    }
    return undefined;
  }

  return {
    review: (review: Review) => (settled.has(review.thought.id) ? undefined : inTurn(() => rewriteOf(review))),
    approve: (call: PendingCall) => inTurn(() => decisionOn(call)),
    /** Whether a question was still open at `close`. */
    wasCutShort: () => cutShort,
    close(): void {
      ended = true;
      cutShort = asking;
      lines.close();
    },
  };
}

/** An agent's move is shown as it was read, without whatever the model invented after it. */
function textOf({ thought, text }: Review): string {
  return "value" in thought && isMove(thought) ? moveLines(thought.value).join("\n") : text.trim();
}

/** One reply can hold several thoughts, or none. */
function readingOf({ thought, text }: Review): string {
  if ("cause" in thought) return `\n(This reply is ${thought.cause}, and is dropped unless you rewrite it.)`;
  const { value } = thought;
  const isPlain = isMove(thought) || value === text || (value instanceof Object && "reply" in value);
  return isPlain ? "" : `\n(This thought is ${brief(value ?? null, 300)})`;
}
