/** Narrower than the test for an endpoint's address, since it also sees the ordinary words of a command. */
const SECRET_WORD = "(?:key|token|secret|password|passwd|credentials?|auth|authorization|cookie|sig|_pat)";
const SECRET_NAME = new RegExp(`${SECRET_WORD}$`, "i");
const VARIABLE = /\$\{(\w+)(?::-((?:(?!\$\{)[^}])*))?\}/g;

/** Where a secret's value stands in a command or an address. */
const SECRET_VALUES = [
  new RegExp(String.raw`${SECRET_WORD}["']?=["']?([^\s&"']+)`, "gi"),
  new RegExp(String.raw`(?:^|\s)--?[\w-]*${SECRET_WORD}\s+["']?([^-\s"'][^\s"']*)`, "gi"),
  new RegExp(String.raw`${SECRET_WORD}["']?:(?!\d{2,5}(?:/|$))\s*["']?(?:(?:bearer|basic)\s+)?([^\s"']+)`, "gi"),
  /\bbearer\s+([^\s"']+)/gi,
  /:\/\/[^\s/:@]*:([^\s/@]+)@/g,
  /\b((?:sk[-_]|gh[pousr]_|github_pat_|xox[a-z]-|glpat-)[\w-]{16,})/g,
];

/** A shorter value would be found in innocent text. */
const SHORTEST_HIDDEN = 8;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);

export function secretsIn(text: string): string[] {
  return SECRET_VALUES.flatMap((pattern) => [...text.matchAll(pattern)].map(([, value = ""]) => value));
}

/** Whether a command or an address seems to spell out a secret, rather than name a variable that holds it. */
export function holdsSecret(text: string): boolean {
  return secretsIn(text).some((value) => !/^\$\{\w+\}$/.test(value));
}

/** Replaces each `${NAME}` or `${NAME:-default}`. */
export function expand(text: string, read: (name: string, fallback: string | undefined) => string): string {
  return text.replace(VARIABLE, (_, name: string, fallback: string | undefined) => read(name, fallback));
}

/** What a server says is shown to the model and stored, and it may quote the key that it was given. */
export function hider(secrets: readonly string[]): (text: string) => string {
  const hidden = secrets.filter(({ length }) => length >= SHORTEST_HIDDEN).sort((a, b) => b.length - a.length);
  return (text) => hidden.reduce((rest, secret) => rest.replaceAll(secret, "[hidden]"), text);
}
