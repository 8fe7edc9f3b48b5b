const WRITING =
  /\b(?:write|compose|draft|create|generate|implement|tell me|give me)\b[^.?\n]{0,60}\b(?:poem|haiku|limerick|sonnet|song|story|joke|essay|paragraph|article|e-?mail|letter|post|speech|slogan|summary|function(?! of| as)|program|script|code|class|query|recipe|plan)s?\b|^(?:please )?(?:summari[sz]e|rewrite|refactor|proofread)\b/i;
const EXPLAINING =
  /(?:^|[.?!] )(?:please )?(?:why|explain|describe|discuss|compare|tell me about|how (?:do|does|can|should))\b/i;
const COUNTING = /\bhow many\b/i;
const MEASURING =
  /\bhow (?:much|old|far|long|fast|tall|high|heavy)\b|\b(?:calculate|compute|evaluate)\b|\bwhat(?:'s| is| was| will be) [-$(]*\d|\bwhat (?:percent|fraction)|\bwhat (?:do|does|will|would) [^?\n]{1,80} (?:cost|come to|add up to)\b|\b(?:what(?:'s| is| was| are| will be)|find) (?:the|\w+'s|his|her|their) (?:\w+ )?(?:sum|product|total|value|difference|average|mean|remainder|area|perimeter|volume|probability|percentage|cost|price|number|profit|age|speed)\b|\d ?[-+*/×] ?\d+ ?(?:= ?)?\??$/i;
const QUANTITY = /\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|twice|half|dozen)\b/i;
const YES_OR_NO =
  /(?:^|[.?!:] |\n)(?:is|are|was|were|do|does|did|can|could|will|would|has|have)\b[^.?\n]*\?\s*$|\byes or no\b/i;

/** What a question plainly asks for. English wording only; anything else gives no hint. */
export type Wanted = "writing" | "number" | "yes-or-no" | "explanation" | undefined;

export function wantedBy(question = ""): Wanted {
  // The request stands before or after a long document, not inside it.
  const text = question.length > 2_000 ? `${question.slice(0, 500)}\n${question.slice(-1_000)}` : question.trim();
  const ask = text.split(/(?<=[.?!])\s+(?=\p{Lu})/u).findLast((sentence) => sentence.includes("?")) ?? text;
  const isNumeric = (part: string) => COUNTING.test(part) || (MEASURING.test(part) && QUANTITY.test(text));
  if (WRITING.test(text) && !(ask.includes("?") && isNumeric(ask))) return "writing";
  if (isNumeric(ask) && !/\bshould (?:i|we)\b|^(?:why|how (?:do|can) (?:i|you|we))\b/i.test(ask)) return "number";
  if (EXPLAINING.test(text)) return "explanation";
  const isRequest = /^(?:can|could|will|would) you\b/i.test(ask) || / or (?!no\b|not\b)/.test(ask);
  return YES_OR_NO.test(text) && !isRequest ? "yes-or-no" : undefined;
}
