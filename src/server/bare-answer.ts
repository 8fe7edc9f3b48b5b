import { markedAnswers } from "../answers/reading/markers.ts";
import { anyOf } from "../answers/reading/wording.ts";
import { type Message, type Reply, textOf } from "../core/model.ts";
import type { Stated, Task } from "../core/task.ts";

const REPLY = anyOf(
  "answer, reply, respond, return, output, print, give(?: me)?, provide, say, write, state, tell me, send",
);
const ONLY = anyOf("just, only, solely, exactly, strictly");
const RESULT =
  anyOf(`(?:label|answer|letter|number|digit|integer|name|word|categor(?:y|ie)|class(?:e)?|result|value|code)s?,
  option, choice, tag, intent, sentiment, score, rating, verdict, translation, date, year, query, command, json, sql, yes or no`);
const WORKING =
  anyOf(`explanations?, explain(?:ing)?, reasoning, working, commentary, preamble, justification, elaborate,
  (?:other|extra|additional|further) (?:text|words?|output), show (?:your|the|any) (?:work(?:ing)?|steps)`);
const OPENING = String.raw`(?:^|[.?!:;,(\n-] *|please )`;
/** Up to this many words, of the same sentence. */
const gap = (words: number) => String.raw`(?:[ :]+[^\s.?!:]+){0,${words}}?[ :]+`;

const ASKS_FOR_BARE = new RegExp(
  [
    `${OPENING}${ONLY} (?:the|an?|one|its)${gap(2)}${RESULT}(?=[.,;:!)\n]|$| please| and | as | in | of | from )`,
    `${OPENING}(?:the )?(?:\\w+ )?${RESULT} (?:only|alone)(?=[.,;:!)\n]|$| please)`,
    `(?:${REPLY}${gap(2)}${ONLY}|${ONLY} ${REPLY})${gap(4)}(?:${RESULT}|one of|["'\`])`,
    `${REPLY} (?:with )?(?:the|an?|its)${gap(3)}(?:only|alone)(?=[.,;:!)\n]|$)`,
    `${REPLY}${gap(3)}(?:an? single|one)[ -](?:word|letter|number|digit|integer|label|character)(?!s)`,
    `${OPENING}(?:in )?(?:an? single|one)[ -]word(?: answer)?(?=[.,;:!)\n]|$| only)`,
    `(?:answer|reply|respond) with (?:(?:the|an?)${gap(2)}${RESULT}(?=[.,;:!)\n]|$| of | from )|one of|either|["'\`])`,
    `(?:answer|reply|respond) (?:with )?["']?(?:yes|true)["']?(?: or |/)["']?(?:no|false)`,
    `(?<!your |the )(?:answer|reply|respond|output) (?:\\w+ )?in (?:the|this) (?:\\w+ )?form(?:at)?\\b`,
    `(?:${OPENING}|and |${REPLY} (?:with )?)nothing (?:else|but|more)`,
    `(?:${OPENING}(?:no|without)|${REPLY}${gap(6)}(?:no|without)|do not|don['’]t|never) (?:(?:add|give|include|provide|show) )?(?:any |an |your )?${WORKING}`,
    `${anyOf("respond[ea], contest[ea], réponde?[sz], rispondi, antworte(?:n sie)?, gib, antwoord, ответь(?:те)?, отвечай(?:те)?")}${gap(2)}${anyOf(
      "s[oó]lo, solamente, únicamente, apenas, somente, uniquement, seulement, soltanto, nur, alleen, только",
    )}`,
    "[只仅](?:需|要)?(?:回答|输出|返回|回复)|(?:のみ|だけ)(?:を|で)?(?:答え|回答|出力|返し)",
  ].join("|"),
  "iu",
);
const ASKS_FOR_WORKING = new RegExp(
  `(?:${OPENING}|and |then )(?:explain|justify|show (?:me )?(?:your|the|all) (?:work|steps|reasoning))` +
    String.raw`|(?:\band|\bwith|\bthen|\bplus|\bby) (?:give |add )?(?:an?|your|one) (?:\w+[ -]){0,2}(?:explanation|justification|reason(?:ing)?|rationale)\b`,
  "iu",
);
const ASKS_FOR_DIGITS = new RegExp(anyOf("numbers?, numeric(?:al)?, digits?, integer, no units?"), "iu");
const ANSWER_LINE = /^[#* ]{0,8}(?:final )?answer\*{0,2}:\*{0,2}/im;
/** A request stands before or after a long document, not inside it. */
const ENDS = 1500;

type Written = Pick<Reply, "text" | "reasoning">;

/**
 * A method has the model reason, whatever the caller said. Where the caller asked for the answer alone, this moves the
 * working from a reply's text to its reasoning.
 */
export function asInstructed(written: Written, stated: Stated, task: Task, messages: readonly Message[]): Written {
  const instruction = askingForBare(task, messages);
  const text = instruction && answerAlone(written.text, stated, task, instruction);
  if (!text || text === written.text.trim()) return written;
  return { text, reasoning: [written.reasoning, written.text].filter(Boolean).join("\n\n") };
}

/** The latest text that says what a reply should hold, if it asks for the answer alone. */
function askingForBare({ instructions = "" }: Task, messages: readonly Message[]): string | undefined {
  const said = messages.filter(({ role }) => role === "system" || role === "user").map(textOf);
  for (const whole of [instructions, ...said].reverse()) {
    const text = whole.length > 2 * ENDS ? `${whole.slice(0, ENDS)}\n${whole.slice(-ENDS)}` : whole;
    if (ASKS_FOR_WORKING.test(text)) return undefined;
    if (ASKS_FOR_BARE.test(text)) return text;
  }
  return undefined;
}

function answerAlone(reply: string, { answer, unit }: Stated, { answer: type }: Task, instruction: string): string {
  if (typeof answer !== "string") return JSON.stringify(answer);
  const [marked] = markedAnswers(reply);
  if (type.isOpen?.(answer)) {
    // Prose is its own answer, and so still holds any working that the model put before it.
    const last = answer.split(ANSWER_LINE).at(-1)?.trim() || answer;
    const fenced = last.split("```");
    return fenced.length === 3 ? (fenced[1] ?? "").replace(/^\w*\n/, "").trimEnd() : last;
  }
  // Reading folds case and sets a unit apart. A label is spelt as the task lists it.
  const isFolded = type.kind !== "label" && marked?.text.toLowerCase() === answer.toLowerCase();
  if (isFolded) return marked.text;
  if (unit === undefined || ASKS_FOR_DIGITS.test(instruction)) return answer;
  return /^\p{Sc}/u.test(unit) ? unit + answer : `${answer}${/^[%°]/.test(unit) ? "" : " "}${unit}`;
}
