/** `fetch`, through the proxy that the environment names. Node's own ignores those variables. */
export async function proxiedFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  // The HTTP client is heavy, so it loads with the first request.
  return (await import("./proxy.ts")).fetchThroughProxy(url, init);
}
