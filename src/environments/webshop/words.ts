const list = (text: string) => text.trim().split(/\s+/);

/** The colour words of WebShop's reward (Yao et al. 2022), in its order. */
const COLOURS = list(`
  alabaster apricot aqua ash asphalt azure banana beige black blue blush bordeaux bronze brown burgundy camel camo
  caramel champagne charcoal cheetah chestnut chocolate christmas coffee cognac copper coral cranberry cream crystal
  dark denim eggplant elephant espresso fuchsia gold granite grape graphite grass gray green grey heather indigo ivory
  ivy khaki lavender lemon leopard light lilac lime magenta maroon mauve merlot midnight mint mocha multicolor mushroom
  mustard natural navy nude olive orange peach pewter pink plum purple rainbow red rose royal rust sand sapphire
  seashell silver skull slate steel stone stonewash sunflower tan taupe teal tiger turquoise violet walnut wheat white
  wine yellow`);

const FUNCTION_WORDS = new Set(
  list(
    `a an and are as at be but by for from i in into is it no not of on or per that the this to up with without your`,
  ),
);

export function wordsOf(text: string): string[] {
  return (
    text
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

export function isContentWord(word: string): boolean {
  return !FUNCTION_WORDS.has(word);
}

/** Stands in for the original's part-of-speech tagger. Titles are mostly nouns, and it takes most of the rest for names. */
export function nounsOf(title: string): string[] {
  return wordsOf(title).filter((word) => isContentWord(word) && /^\p{L}{2,}$/u.test(word));
}

/** An option that names a colour stands for that colour. Unlike the original, this finds no "tan" in "standard". */
export function byColour(option: string): string {
  const words = option.toLowerCase().split(/\P{L}+/u);
  return COLOURS.find((colour) => words.includes(colour)) ?? option;
}
