import { CoppiceError } from "../core/errors.ts";

export const PASSWORD_VARIABLE = "COPPICE_QUEUE_PASSWORD";

export interface QueueAddress {
  /** With no password, so that it can be printed and stored. */
  readonly shown: string;
  readonly host: string;
  readonly port: number;
  readonly db: number;
  readonly tls: boolean;
  readonly username?: string;
  readonly password?: string;
}

/** The error never quotes the text, since a mistyped address may still hold a password. */
export function queueAddress(text: string, environment: NodeJS.ProcessEnv = process.env): QueueAddress {
  try {
    const url = new URL(text);
    const isRedis = /^(?:redis|valkey)s?:$/.test(url.protocol) && url.hostname !== "";
    if (!isRedis || !/^\/?\d*$/.test(url.pathname) || url.search || url.hash) throw new Error();
    const password = decodeURIComponent(url.password) || environment[PASSWORD_VARIABLE] || undefined;
    // redis-cli reads a lone word before the @ as the password.
    const isLone = url.username !== "" && password === undefined;
    const username = decodeURIComponent(url.username) || undefined;
    url.password = "";
    if (isLone) url.username = "";
    return {
      shown: url.href,
      host: url.hostname.replace(/^\[|\]$/g, ""),
      port: Number(url.port || 6379),
      db: Number(url.pathname.slice(1)),
      tls: url.protocol.endsWith("s:") && url.protocol !== "redis:",
      ...(isLone ? { password: username } : { username, password }),
    };
  } catch {
    throw new CoppiceError(
      "input",
      `--queue takes an address such as redis://HOST:6379/0, or rediss:// for TLS. Put a password in ${PASSWORD_VARIABLE}, or percent-encode it: redis://:PASSWORD@HOST.`,
    );
  }
}
