import type { Context, Judge } from "../../core/method.ts";
import type { Thought } from "../../core/thought.ts";
import { withinContext } from "../../methods/got/fit.ts";
import type { State } from "../../methods/got/hints.ts";
import { mean } from "../../methods/statistics.ts";
import { ratingRequest } from "./prompts.ts";

const OPINIONS = 3;

/** A mark counts only where it follows its name. */
function markFor(name: string, text: string): number | undefined {
  const marks = text.matchAll(
    new RegExp(String.raw`${name}(?: \([^)]{0,200}\))?(?: is| score| mark)?[\s*_"':=>]{1,8}(\d+(?:\.\d+)?)`, "gi"),
  );
  const mark = Number([...marks].at(-1)?.[1]);
  return mark <= 10 ? mark : undefined;
}

/** The paper's score, from 0 to 10: the harmonic mean of two marks, each averaged over three opinions. */
export async function rateMerge(cx: Context, from: Thought, documents: string, draft: string) {
  const opinions = await withinContext(cx).generate(
    from,
    {
      name: "rate",
      prompt: () => ratingRequest(documents, draft),
      parse({ text }) {
        const marks = { concision: markFor("concision", text), retention: markFor("retention", text) };
        return marks.concision === undefined && marks.retention === undefined ? [] : [marks];
      },
    },
    { n: OPINIONS },
  );
  const concision = mean(opinions.flatMap(({ value }) => value.concision ?? []));
  const retention = mean(opinions.flatMap(({ value }) => value.retention ?? []));
  if (concision === undefined || retention === undefined) return undefined;
  return { concision, retention, score: concision && (2 * concision * retention) / (concision + retention) };
}

export const quality: Judge<State<string>> = {
  name: "quality",
  async score(cx, thought) {
    const { input, answer } = thought.value;
    const rating = answer === undefined ? undefined : await rateMerge(cx, thought, input, answer);
    return rating && rating.score / 10;
  },
};
