/** What `coppice doctor` tries. Each check is a real run, so it takes the path that a user's own would. */

import { z } from "zod";
import { type SolveOptions, solve } from "../config/solve.ts";
import { isFatal } from "../core/errors.ts";
import type { Model, Reply } from "../core/model.ts";
import type { Budget, Result, Usage } from "../core/result.ts";
import { defineTask } from "../tasks/define.ts";
import { defineTool } from "../tools/define.ts";
import { brief, plural } from "./format.ts";

export interface Finding {
  readonly check: string;
  /** A `warning` works, but not as well as it could. */
  readonly status: "ok" | "warning" | "failed" | "skipped";
  readonly detail: string;
  /** What to know or change. */
  readonly advice: readonly string[];
}

interface Verdict {
  readonly detail: string;
  readonly failed?: boolean;
  readonly advice?: readonly (string | false | undefined)[];
}

interface Check {
  readonly name: string;
  readonly question: string;
  readonly options: SolveOptions;
  judge(result: Result, replies: readonly Reply[], model: Model): Verdict;
}

/** Enough for a reasoning model on these questions. */
const REPLY_TOKENS = 1024;
const CALLS_A_CHECK = 4;
const DEFAULT_COST_USD = 0.05;
const VOTES = 3;
const SHELF = "K-4817";

const shown = (replies: readonly Reply[]): string => `"${brief(replies.at(-1)?.text ?? "", 60)}"`;

const CHECKS: readonly Check[] = [
  {
    name: "plain call",
    question: "What is 17 + 25?",
    options: { method: "io" },
    judge: ({ answer, usage, seconds }, replies, { price }) => ({
      detail: `${answer === null ? `no answer could be read from ${shown(replies)}` : "answered"} in ${seconds.toFixed(1)} s`,
      failed: answer === null,
      advice: [
        answer === null && "Use a model that is trained to follow instructions, and check the server's chat template.",
        answer !== null &&
          !/\b42\b/.test(String(answer)) &&
          `It gave ${brief(answer, 30)} for 17 + 25. Check the server's chat template, or use a larger model.`,
        usage.estimated && "The server reports no usable token counts, so tokens and costs are estimates.",
        !price &&
          "Its price is unknown, so --max-cost cannot be used. Give --price IN,OUT, or --price 0,0 for your own server.",
      ],
    }),
  },
  {
    name: "schema",
    question: "Ada ordered 3 lamps. Who ordered, and how many?",
    options: { method: "io", task: defineTask({ answer: z.strictObject({ name: z.string(), count: z.number() }) }) },
    judge: ({ answer }, replies) => ({
      detail: answer === null ? `${shown(replies)} does not fit the schema` : "the answer fits its schema",
      failed: answer === null,
      advice: [
        (answer === null || replies.length > 1) &&
          "Its first reply broke the schema, so the server does not enforce one, and typed answers cost extra calls. Turn on structured output there, or use another model.",
      ],
    }),
  },
  {
    name: "tool call",
    question: "Which shelf is the lamp on? Look it up.",
    options: {
      method: "react",
      tools: [
        defineTool({
          name: "find_shelf",
          description: "Gives the shelf that an item is on.",
          input: z.object({ item: z.string() }),
          readOnly: true,
          run: () => `It is on shelf ${SHELF}.`,
        }),
      ],
    },
    judge({ answer, evidence = [] }, replies, { textOnly }) {
      const isNative = replies.some(({ toolCalls }) => toolCalls?.length);
      const advice =
        "Turn on the server's tool calls (--jinja for llama.cpp, --enable-auto-tool-choice for vLLM), or use --method 'react(protocol=text)'.";
      if (String(answer).includes(SHELF)) {
        const detail = `called a tool${isNative ? "" : " in text"}, and used its result`;
        return { detail, advice: [!isNative && !textOnly && advice] };
      }
      if (isNative || evidence.length > 0) {
        return {
          detail: `called a tool, but then said ${shown(replies)}`,
          failed: true,
          advice: ["Use a larger model for agents."],
        };
      }
      return {
        detail: `called no tool, and said ${shown(replies)}`,
        failed: true,
        advice: [textOnly ? "Use a larger model for agents." : advice],
      };
    },
  },
  {
    name: "vote",
    // Open enough that two free draws are not the same word for word.
    question:
      "Invent a name and a colour for each of two pet spiders, in one sentence. How many legs have they in all?",
    options: { method: `self-consistency(samples=${VOTES}, stop=none)` },
    judge({ answer, usage }, all) {
      const replies = all.slice(0, VOTES);
      const prompts = replies.filter(({ inputTokens }) => inputTokens > 0).length;
      const areAlike = new Set(replies.map(({ reasoning, text }) => `${reasoning} ${text}`)).size === 1;
      const billing =
        usage.costUsd === 0 ? "" : `, with the prompt sent ${prompts === 1 ? "once" : `${prompts} times`}`;
      return {
        detail:
          answer === null
            ? `no answer could be read from ${shown(replies)}`
            : `${plural(replies.length, "sample")}${billing}`,
        failed: answer === null,
        advice: [
          answer === null && "Use a larger model, or one that is trained to follow instructions.",
          replies.length < VOTES && "Some samples were lost. Lower --concurrency.",
          replies.length > 1 &&
            areAlike &&
            "The samples were the same word for word, so a vote adds nothing. Give --temperature 0.7, and turn off any cache of replies or fixed seed at the server.",
        ],
      };
    },
  },
];

type Options = Pick<SolveOptions, "signal" | "onEvent"> & { readonly budget?: Budget };

/** Runs the checks one after another. The limit on money is for them all, and the budget's other limits are for each. */
export async function* checkModel(model: Model, { budget, ...hooks }: Options = {}): AsyncGenerator<[Finding, Usage?]> {
  const costUsd = budget?.costUsd ?? (model.price && DEFAULT_COST_USD);
  const replyTokens = model.replyTokens ?? REPLY_TOKENS;
  const said = new Set<string>();
  let spent = 0;
  let obstacle: string | undefined;
  for (const { name, question, options, judge } of CHECKS) {
    if (obstacle) {
      yield [{ check: name, status: "skipped", detail: obstacle, advice: [] }];
      continue;
    }
    const replies: Reply[] = [];
    const watched: Model = {
      ...model,
      replyTokens,
      sample: (request, sampling) =>
        model.sample({ maxTokens: replyTokens, ...request }, sampling).map(async (reply) => {
          replies.push(await reply);
          return reply;
        }),
    };
    const left = costUsd === undefined ? undefined : Math.max(costUsd - spent, Number.EPSILON);
    const result = await solve(question, {
      ...options,
      ...hooks,
      model: watched,
      budget: { calls: CALLS_A_CHECK, ...budget, costUsd: left },
    });
    spent += result.usage.spentUsd ?? 0;

    const ending = endingOf(result, replies, replyTokens);
    const { detail, failed, advice: own = [] } = ending ?? judge(result, replies, model);
    const notes = replies.flatMap((reply) => reply.notes ?? []);
    const advice = [...new Set([...own, ...notes])].filter(
      (each): each is string => Boolean(each) && !said.has(String(each)),
    );
    for (const each of advice) said.add(each);
    const status = failed ? "failed" : ending ? "skipped" : advice.length > 0 ? "warning" : "ok";
    yield [{ check: name, status, detail, advice }, result.usage];

    if (hooks.signal?.aborted) obstacle = "interrupted";
    else if (status === "skipped") obstacle = detail;
    else if (failed && ((replies.length === 0 && name === CHECKS[0]?.name) || (result.error && isFatal(result.error))))
      obstacle = `the ${name} failed`;
  }
}

/** The verdict on a run that ended for a reason that is not the check's own. */
function endingOf(
  { status, error, limit, reason }: Result,
  replies: readonly Reply[],
  replyTokens: number,
): Verdict | undefined {
  if (status === "answered") return undefined;
  if (status === "interrupted") return { detail: "interrupted" };
  if (error === "budget" || limit === "cost" || limit === "tokens") {
    return { detail: "the budget is spent", advice: ["Raise --max-cost to finish the checks."] };
  }
  if (error || replies.length === 0) return { detail: "no reply", failed: true, advice: [reason] };
  const last = replies.at(-1)?.finish;
  if (last === "refusal") return { detail: "the provider's filter refused a harmless question", failed: true };
  if (last !== "length") return undefined;
  const advice = "Raise --reply-tokens, or lower --reasoning-effort.";
  return { detail: `the reply ran into its limit of ${replyTokens} tokens`, failed: true, advice: [advice] };
}
