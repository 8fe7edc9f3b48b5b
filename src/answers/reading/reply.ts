import { asciiSigns, singleBackslashes } from "../text.ts";

const THINKING = /(<\/?(?:seed:)?think(?:ing)?>|\[\/?THINK\]|◁\/?think▷|<\|(?:begin|end)_of_thought\|>)/i;
/** A token inside backticks is being talked about. */
const TEMPLATE_TOKEN =
  /(?<!`)(?:<[|｜][\w▁]{1,40}[|｜]>|<(?:start|end)_of_turn>|(?:<\/s>|<eos>|\[end of text\]|\[\/INST\])(?=\s*$))/g;
const ENDS_TURN = /im_end|eo[tms]|end.?of.?(?:text|turn|sentence)|\|(?:end|return|user)\||im_start|<\/s>/i;
const FINAL_CHANNEL = "<|channel|>final<|message|>";
/** A final answer is near the end, and a bound on what is searched keeps a runaway reply cheap. */
const SEARCHED = 100_000;

/** What the model said to its reader: no thinking, none of a chat template's tokens, and nothing after its turn. */
export function withoutThinking(reply: string, question = ""): string {
  let text = "";
  let isThinking = false;
  for (const [index, part] of (reply.split(FINAL_CHANNEL).at(-1) ?? "").split(THINKING).entries()) {
    if (index % 2 === 0) {
      if (!isThinking) text += part;
    } else if (/\/|end_/.test(part)) {
      // The chat template may have opened the block.
      if (!isThinking) text = "";
      isThinking = false;
    } else {
      isThinking = true;
    }
  }
  return withoutTokens(text, question);
}

/** The text without a chat template's tokens, but for those that the question has, and without what follows its turn. */
export function withoutTokens(text: string, question = ""): string {
  if (text.startsWith("<|channel|>analysis")) return "";
  const isText = (token: string) => question.includes(token);
  for (const { 0: token, index } of text.matchAll(TEMPLATE_TOKEN)) {
    const said = ENDS_TURN.test(token) && !isText(token) && text.slice(0, index);
    if (said && said.trim() !== "") return withoutTokens(said, question);
  }
  return text.replace(TEMPLATE_TOKEN, (token) => (isText(token) ? token : ""));
}

/** The part of a reply in which to look for a short answer, with its signs in ASCII. */
export function searchable(reply: string, question?: string): string {
  return singleBackslashes(asciiSigns(withoutThinking(reply, question).trim().slice(-SEARCHED))).replace(/ {2,}/g, " ");
}
