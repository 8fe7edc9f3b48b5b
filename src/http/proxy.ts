import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch as undiciFetch } from "undici";
import { CoppiceError } from "../core/errors.ts";
import { isLoopback } from "./loopback.ts";

type Env = Readonly<Record<string, string | undefined>>;

/** Reaches `url` as HTTPS_PROXY, HTTP_PROXY and NO_PROXY say. A loopback address never goes through a proxy. */
export function dispatcherFor(url: URL, env: Env, options: Agent.Options = {}): Dispatcher {
  const proxies = proxiesFor(url, env);
  return proxies ? new EnvHttpProxyAgent({ ...options, ...proxies }) : new Agent(options);
}

/** Dispatchers for `fetch`, by the proxies that they use, so that connections are reused. */
const dispatchers = new Map<string, Dispatcher>();

export async function fetchThroughProxy(url: string | URL, init?: RequestInit): Promise<Response> {
  const proxies = proxiesFor(new URL(url), process.env);
  if (!proxies) return fetch(url, init);
  const key = JSON.stringify(proxies);
  const dispatcher = dispatchers.get(key) ?? new EnvHttpProxyAgent(proxies);
  dispatchers.set(key, dispatcher);
  return undiciFetch(url, { ...(init as object), dispatcher }) as unknown as Promise<Response>;
}

function proxiesFor({ hostname }: URL, env: Env) {
  if (isLoopback(hostname)) return undefined;
  const [httpProxy, httpsProxy] = [proxyIn("HTTP_PROXY", env), proxyIn("HTTPS_PROXY", env)];
  return httpProxy || httpsProxy ? { httpProxy, httpsProxy, noProxy: env.no_proxy ?? env.NO_PROXY ?? "" } : undefined;
}

/** As for curl, `host:port` means an HTTP proxy. */
function proxyIn(variable: string, env: Env): string {
  const given = (env[variable.toLowerCase()] ?? env[variable] ?? "").trim();
  const address = given.includes("://") ? given : given && `http://${given}`;
  if (!address || (/^https?:/i.test(address) && URL.canParse(address))) return address;
  // The address is not shown, since it may hold a password.
  throw new CoppiceError(
    "input",
    `${variable} is not an http or https proxy. Write it like http://proxy:8080, or unset it.`,
  );
}
