import type { Progress } from "../core/model.ts";
import { brief, printable } from "./format.ts";

const REDRAW_MS = 200;
const LONGEST_QUIET_MS = 60_000;

/** Progress on standard error: one line that is redrawn on a terminal, and plain lines elsewhere. */
export interface StatusLine {
  /** Prints a line that stays. */
  say(text: string): void;
  /** Sets the line that changes. Off a terminal it is printed at most once in `quietMs`, and ever less often. */
  show(text: () => string): void;
  /** Shows the end of each text under that line, on a terminal only. */
  showBelow(texts: () => readonly string[]): void;
  /** Reports a model's download, conversion or loading. */
  progress(progress: Progress): void;
  /** Keeps the terminal clear while a person is asked something. Lines said meanwhile follow the answer. */
  hold<T>(question: () => Promise<T>): Promise<T>;
  close(): void;
}

export function statusLine(quietMs = 2000): StatusLine {
  const { stderr } = process;
  const live = stderr.isTTY && process.env.TERM !== "dumb";
  let current: (() => string) | undefined;
  let below = (): readonly string[] => [];
  const began = Date.now();
  let printedAt = began;
  let isUnlogged = false;
  let announced = "";
  let held: string[] | undefined;

  const erase = (): unknown => live && stderr.write("\r\x1b[J");
  function draw(): void {
    if (!current || held) return;
    const width = (stderr.columns || 80) - 1;
    const rows = below().slice(0, Math.max(0, (stderr.rows || 24) - 2));
    const lines = [brief(current(), width), ...rows.map((text) => `  ${ending(text, width - 2)}`)];
    // Wrapping is off meanwhile, since wide characters would take more rows than the cursor climbs back.
    stderr.write(`\r\x1b[?7l${lines.join("\x1b[K\n")}\x1b[J\x1b[?7h${"\x1b[A".repeat(rows.length)}\r`);
  }
  /** A change that comes too soon waits, since the next one may be an hour away. */
  function log(): void {
    const quiet = Math.max(quietMs, Math.min((printedAt - began) / 2, LONGEST_QUIET_MS));
    if (!current || !isUnlogged || held || Date.now() - printedAt < quiet) return;
    isUnlogged = false;
    line.say(current());
  }
  const timer = setInterval(live ? draw : log, REDRAW_MS).unref();

  const line: StatusLine = {
    say(text) {
      if (held) return void held.push(text);
      erase();
      stderr.write(`${printable(text)}\n`);
      printedAt = Date.now();
    },
    show(text) {
      current = text;
      isUnlogged = true;
      if (!live) log();
    },
    showBelow(texts) {
      below = texts;
    },
    progress({ stage, message, done, total }) {
      if (message !== announced) line.say(message);
      announced = message;
      if (done === undefined || !total) return;
      line.show(() => `${stage} ${bar(done / total)} ${Math.floor(done / 1e6)} of ${Math.floor(total / 1e6)} MB`);
      // A count of bytes would be stale by the time that it was printed.
      isUnlogged = false;
    },
    hold(question) {
      erase();
      held = [];
      return question().finally(release);
    },
    close() {
      clearInterval(timer);
      release();
      erase();
    },
  };

  function release(): void {
    const lines = held ?? [];
    held = undefined;
    printedAt = Date.now();
    for (const text of lines) line.say(text);
  }

  return line;
}

/** The last `width` characters, on one line. */
function ending(text: string, width: number): string {
  const characters = [...brief(text.slice(-4 * width), Infinity)];
  return characters.length > width ? `…${characters.slice(1 - width).join("")}` : characters.join("");
}

export function bar(share: number, width = 20): string {
  const full = Math.round(Math.min(1, share) * width);
  return `[${"#".repeat(full)}${"-".repeat(width - full)}]`;
}
