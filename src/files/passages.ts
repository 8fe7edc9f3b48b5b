const PASSAGE_CHARACTERS = 1200;

/** Whole paragraphs where they fit, with a new passage at each heading. */
export function passagesOf(document: string): string[] {
  const piece = new RegExp(String.raw`.{1,${PASSAGE_CHARACTERS}}(?:\s+|$)|.{1,${PASSAGE_CHARACTERS}}`, "gsu");
  const texts: string[] = [];
  for (const paragraph of document.split(/\n\s*\n/).flatMap((whole) => whole.trim().match(piece) ?? [])) {
    const last = texts.at(-1);
    const joins = last && !paragraph.startsWith("#") && last.length + paragraph.length <= PASSAGE_CHARACTERS;
    texts.push(joins ? `${texts.pop()}\n\n${paragraph.trim()}` : paragraph.trim());
  }
  return texts;
}
