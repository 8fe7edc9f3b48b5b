import { createInterface } from "node:readline";

export interface LineReader {
  /** The next line, or nothing at the end of input. On a terminal, Tab types `suggestion` out, to be changed. */
  ask(prompt: string, suggestion?: string): Promise<string | undefined>;
  close(): void;
}

/** Lines from standard input, whether a person types them or a script has sent them all at once. */
export function lineReader(): LineReader {
  const { stdin: input, stderr: output } = process;
  const terminal = Boolean(input.isTTY && output.isTTY);
  let suggested = "";
  let closed = false;
  let prompting = false;
  const completer = (typed: string) => [suggested.startsWith(typed) ? [suggested] : [], typed];
  const reader = createInterface({ input, output, terminal, completer, crlfDelay: Infinity });
  const lines = reader[Symbol.asyncIterator]();
  // A terminal in raw mode delivers Ctrl-C as a key.
  reader.on("SIGINT", () => process.emit("SIGINT"));
  reader.on("close", () => {
    closed = true;
    if (prompting) output.write("\n");
  });

  return {
    async ask(prompt, suggestion = "") {
      suggested = suggestion;
      prompting = input.isTTY && !closed;
      if (prompting) {
        reader.setPrompt(prompt);
        reader.prompt();
      }
      const { value, done } = await lines.next();
      prompting = false;
      return done ? undefined : value.replace(/^\uFEFF/, "");
    },
    close: () => reader.close(),
  };
}
