/** `{subject}` or `{{ subject }}`. Braces around JSON are left alone. */
const SLOT = /\{\{([^{}"\n]+)\}\}|\{([^{}"\n]+)\}/g;

/** What a template's slots call their columns. */
export function slotsOf(template = ""): string[] {
  return [...new Set([...template.matchAll(SLOT)].map(([, double, single]) => (double ?? single ?? "").trim()))];
}

/** Fills every slot at once, so that braces in a value stay text. */
export function fill(template: string, textFor: (slot: string) => string): string {
  return template.replace(SLOT, (_, double, single) => textFor((double ?? single).trim())).trim();
}
