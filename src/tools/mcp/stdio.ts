import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { Socket } from "node:net";
import type { Transport } from "@modelcontextprotocol/client";
import { unquoteIntegers } from "../../answers/tool-calls/tool-arguments.ts";
import { messageOf } from "../../core/errors.ts";
import type { Sdk } from "./sdk.ts";
import type { Server } from "./server.ts";

/** A transport that can say why it ended. */
export interface Link extends Transport {
  lastWords?(): string;
}

/** When its input ends, it gives a process group a second to leave, then asks it to, then makes it. */
const WATCHDOG = 'read _; for signal in 0 TERM KILL; do kill -s $signal -- "-$1" || exit; sleep 1; done';
const CLOSE_MS = 4000;
const LOG_CHARACTERS = 1000;

/**
 * The SDK's own transport signals only the process that it started, which orphans a server behind `npx` or a script.
 * Here the server has its own process group, and a watchdog ends the group however this process ends.
 */
export function stdioLink(sdk: Sdk, command: string, { args, env, cwd, hide }: Server): Link {
  // Windows has no process groups, and the SDK knows how to run its .cmd files.
  if (process.platform === "win32") return new sdk.StdioClientTransport({ command, args, env, cwd });

  const child = spawn(command, args, { cwd, env: { ...sdk.getDefaultEnvironment(), ...env }, detached: true });
  const watchdog = child.pid === undefined ? undefined : watchOver(child.pid);
  const closed = new Promise((resolve) => child.once("close", resolve));
  const buffer = new sdk.ReadBuffer();
  let log = "";
  let ending = "";

  function receive(chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch (error) {
      ending = `It sent too much (${messageOf(error)}).`;
      void link.close();
      return;
    }
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (message === null) return;
        link.onmessage?.(message);
      } catch {
        // Many servers print a banner among their messages.
      }
    }
  }

  const link: Link = {
    async start() {
      await once(child, "spawn");
    },
    async send(message) {
      child.stdin.write(unquoteIntegers(sdk.serializeMessage(message)));
    },
    async close() {
      child.stdin.end();
      watchdog?.stdin?.end();
      // The timer also keeps this process alive until the server has gone.
      let timer: NodeJS.Timeout | undefined;
      const late = new Promise((resolve) => {
        timer = setTimeout(() => resolve(child.kill("SIGKILL")), CLOSE_MS);
      });
      await Promise.race([closed, late]);
      clearTimeout(timer);
      // A process that left the group may still hold the pipes open.
      link.onclose?.();
    },
    lastWords: () => [ending, log.trim() && `It last wrote:\n${log.trim()}`].filter(Boolean).join(" "),
  };

  child.stdout.on("data", receive);
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    log = hide(log + text).slice(-LOG_CHARACTERS);
  });
  // A write to a server that has gone is reported by its closing.
  child.stdin.on("error", () => {});
  child.on("exit", (code, signal) => {
    ending ||= `It exited with ${signal ?? `code ${code}`}.`;
    watchdog?.stdin?.end();
  });
  child.on("close", () => link.onclose?.());
  unref(child);
  return link;
}

function watchOver(group: number): ChildProcess {
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "sh", String(group)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  // Where there is no shell, a server still sees the end of its input.
  watchdog.on("error", () => {});
  watchdog.stdin.on("error", () => {});
  unref(watchdog);
  return watchdog;
}

/** An idle server keeps no process alive. A request in flight does, by its timer. */
function unref(child: ChildProcess): void {
  child.unref();
  for (const stream of child.stdio) if (stream instanceof Socket) stream.unref();
}
