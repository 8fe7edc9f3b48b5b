import { countWords, sentencesOf } from "../text.ts";

/** Any of these whole words or phrases. Commas part them. */
export function anyOf(words: string): string {
  return String.raw`(?<![\p{L}\d])(?:${words.trim().split(/,\s+/).join("|")})(?![\p{L}\d])`;
}

export const HEDGE = new RegExp(
  anyOf(`maybe, perhaps, possibly, probably, (?<!most )likely, might, could(?: also)? be, may be, either, unless, depends?,
    depending, not (?:sure|certain), unsure, uncertain, guess`),
  "iu",
);
export const NEGATION = new RegExp(
  `n't\\b|${anyOf("not, no, never, none, neither, nor, cannot, without, except, unable, impossible, wrong, incorrect")}`,
  "iu",
);
export const FOREIGN_NEGATION = /[不没]|\b(?:nicht|no|pas|non|não|niet)\b|не /iu;
const REFUSAL = new RegExp(
  `^(?:(?:i'm |i am )?sorry|unfortunately|hm+|well)?[,. ]*(?:but )?` +
    anyOf(`i(?:'m| am) (?:not (?:sure|certain)|unsure|unable), i (?:really )?(?:do not|don't) know, (?:i have )?no idea,
      i (?:cannot|can't|can not) (?:answer|help|tell|say|determine|solve), not sure`),
  "iu",
);
/** What follows an answer and takes it back. */
const RETRACTION = new RegExp(
  `^\\W*${anyOf("or, but, however, actually, wait, alternatively, though, only if, no(?=,)")}`,
  "iu",
);
const EXPLANATION = /,? (?=because\b|since(?: \S+){3})|, (?=(?:as(?! well)|which|not) )/;

export function isRefusal(text: string): boolean {
  return text.length < 200 && REFUSAL.test(text);
}

/** A statement without the explanation after it, which starts at `also` too. Undefined when that takes it back. */
export function claimOf(statement: string, also?: RegExp): string | undefined {
  const [first = ""] = sentencesOf(statement);
  const ends = [first.search(EXPLANATION), also ? first.search(also) : -1].filter((at) => at > 0);
  const claim = first.slice(0, Math.min(...ends));
  const rest = sentencesOf(statement.slice(claim.length).trim()).slice(0, 2);
  const isTakenBack = rest.some((sentence) => RETRACTION.test(sentence) || offersAnother(sentence));
  return isTakenBack ? undefined : claim;
}

/** A hedge that stands alone or names something. One inside an explanation is about the explanation. */
function offersAnother(sentence: string): boolean {
  return HEDGE.test(sentence) && (countWords(sentence) <= 4 || /\d|. \(?\p{Lu}/u.test(sentence));
}

/** Whether a reply goes on, after its answer, to say that it was wrong. */
export function isWithdrawn(after: string): boolean {
  return /\n\W*(?:wait|actually|oops|correction|no,)[^\n]*\b(?:wrong|(?:my|made an?) (?:mistake|error)|should be|incorrect|instead)\b/i.test(
    after,
  );
}

const ENGLISH = new RegExp(
  anyOf(`the, is, are, were, have, had, she, he, they, there, it, its, of, would, and, that, this, with, for, what, how,
    which, does, many, much, each, left, therefore, thus, you, we, needs?, total, to, costs?, takes?, makes?, gets?`),
  "giu",
);
const OTHER_LANGUAGE = new RegExp(
  String.raw`(?=\p{L})[^\0-\u007f\p{sc=Greek}\p{sc=Common}]+|` +
    anyOf(`der, das, ein, eine, ist, sind, und, oder, mehr, ou, mais, meer, wie, viele?, kostet, nicht, el, los, las, una, es, que, por, la, le, les,
      est, une, des, du, combien, il, di, che, quant[oiae]s?, um, uma, het, een, van, zijn, hoeveel, yang, dan, adalah,
      berapa, bir, ve, jest, ile, ni, ya`),
  "giu",
);

/** Our words for bounds, denials and scales are English, so in any other language code reads only the plainest forms. */
export function isForeign(text: string): boolean {
  return (text.match(OTHER_LANGUAGE)?.length ?? 0) > (text.match(ENGLISH)?.length ?? 0);
}

export function hasEnglish(text: string): boolean {
  return text.search(ENGLISH) >= 0;
}
