/** Whether a host name, with no port, can mean only this machine. */
export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

/** The name under which a client asked for a server. The port is left out, since a tunnel may forward any. */
export function hostOf({ headers, url }: Request): string {
  return (headers.get("host") ?? new URL(url).host).replace(/:\d+$/, "").toLowerCase();
}
