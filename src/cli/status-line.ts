import type { Progress } from "../core/model.ts";
import { brief, printable } from "./format.ts";

const REDRAW_MS = 200;

/** Progress on standard error: one line that is redrawn on a terminal, and plain lines elsewhere. */
export interface StatusLine {
  /** Prints a line that stays. */
  say(text: string): void;
  /** Sets the line that changes. Off a terminal it is printed at most once in `quietMs`. */
  show(text: () => string): void;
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
  let printedAt = Date.now();
  let announced = "";
  let held: string[] | undefined;

  const erase = (): unknown => live && stderr.write("\r\x1b[K");
  const draw = (): unknown =>
    current && !held && stderr.write(`\r${brief(current(), (stderr.columns || 80) - 1)}\x1b[K`);
  const timer = live ? setInterval(draw, REDRAW_MS).unref() : undefined;

  const line: StatusLine = {
    say(text) {
      if (held) return void held.push(text);
      erase();
      stderr.write(`${printable(text)}\n`);
      printedAt = Date.now();
    },
    show(text) {
      current = text;
      if (!live && !held && Date.now() - printedAt >= quietMs) line.say(text());
    },
    progress({ stage, message, done, total }) {
      if (message !== announced) line.say(message);
      announced = message;
      if (done === undefined || !total) return;
      line.show(() => `${stage} ${bar(done / total)} ${Math.floor(done / 1e6)} of ${Math.floor(total / 1e6)} MB`);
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

export function bar(share: number, width = 20): string {
  const full = Math.round(Math.min(1, share) * width);
  return `[${"#".repeat(full)}${"-".repeat(width - full)}]`;
}
