#!/usr/bin/env node
import * as modules from "node:module";
import { CommanderError } from "commander";
import { CoppiceError } from "../core/errors.ts";
import { printable } from "./format.ts";
import { EXIT } from "./interrupt.ts";
import { program } from "./program.ts";

// From Node 22.8, the code that a command loads is compiled once and kept.
(modules as { enableCompileCache?(): void }).enableCompileCache?.();

// A reader that has seen enough, such as `head`, closes the pipe.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

try {
  await program().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  } else if (error instanceof CoppiceError) {
    process.stderr.write(`coppice: ${printable(error.message)}\n`);
    process.exitCode = error.code === "input" ? EXIT.badInput : EXIT.noAnswer;
  } else throw error;
}

// A user's task module may hold a connection or a timer open.
const flushed = (stream: NodeJS.WriteStream) => new Promise((resolve) => stream.write("", resolve));
await Promise.all([flushed(process.stdout), flushed(process.stderr)]);
setTimeout(() => process.exit(), 2000).unref();
