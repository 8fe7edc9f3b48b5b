import { isForeign } from "../../answers/reading/wording.ts";
import { answerType } from "../../answers/types.ts";
import { CoppiceError } from "../../core/errors.ts";
import { hash } from "../../core/json.ts";
import type { Context, Method } from "../../core/method.ts";
import { textOf } from "../../core/model.ts";
import { type Example, questionOf, type Task } from "../../core/task.ts";
import { quote } from "../../files/problem.ts";
import { clip } from "../../methods/prompts.ts";
import type { Encoding } from "../../models/local/encoder.ts";
import { sharedLoad } from "../../models/local/shared-load.ts";
import { general } from "../../tasks/basic.ts";
import { type Embedding, exampleRows } from "../values.ts";
import { answerLine, asAnswers, labelSet, labelsOf } from "./labels.ts";
import { indexExamples } from "./neighbours.ts";

export interface ExampleSettings {
  /** Labelled rows. Each problem is shown the nearest as worked examples, but never itself or a duplicate. */
  readonly examples?: readonly Example[];
  readonly shots?: number;
  readonly embedding?: Embedding;
}

/** Labelled rows, ready to be searched. */
export interface Examples {
  /** Changes with anything that changes what a problem is shown. */
  readonly id: string;
  readonly settings: Required<ExampleSettings>;
  /** Says which rows cannot be used. */
  readonly warning?: string;
  readonly open: (encoding: Encoding) => ReturnType<typeof indexExamples>;
}

const SHOTS = 6;
const LONGEST_EXAMPLE = 2000;
const LANGUAGE_SAMPLE = 200;

/** Variants of a job, and jobs of a search, share one index of the same list. */
const opened = new WeakMap<readonly Example[], Map<string, Examples>>();

/** With no task of the user's, answers that are a closed set become the labels to choose from. */
export function taskFromExamples(task: Task, examples: ExampleSettings["examples"]): Task {
  const labels = examples && task.answer === general.answer && labelSet(checked(examples));
  return labels ? { ...task, answer: answerType(labels) } : task;
}

/** The encoder needs the embedded model's runtime, and reads only English. */
export function embeddingFor(modelNames: readonly string[], examples: readonly Example[] = []): Embedding {
  const sample = examples.slice(0, LANGUAGE_SAMPLE).map(({ question }) => question.slice(0, 500));
  const text = sample.join(" ");
  const isEnglish = !isForeign(text) && (text.match(/[^\P{L}\p{sc=Latin}]/gu)?.length ?? 0) <= text.length / 10;
  return isEnglish && modelNames.some((name) => /^local(?::|$)/.test(name)) ? "local" : "none";
}

export function openExamples(given: ExampleSettings, task: Task, modelNames: readonly string[]): Examples | undefined {
  if (given.examples === undefined) return undefined;
  const examples = checked(given.examples);
  const { shots = SHOTS, embedding = embeddingFor(modelNames, examples) } = given;
  const key = hash([shots, embedding, task.answer.format]);
  const known = opened.get(examples) ?? new Map<string, Examples>();
  opened.set(examples, known);
  const found = known.get(key) ?? examplesFor({ examples, shots, embedding }, task);
  known.set(key, found);
  return found;
}

function examplesFor(settings: Examples["settings"], { answer: type }: Task): Examples {
  const { examples, embedding } = settings;
  const usable = asAnswers(examples, type);
  const stray = usable.length < examples.length && examples.find((one) => asAnswers([one], type).length === 0);
  const warning = stray
    ? `${examples.length - usable.length} of ${examples.length} examples are left out, since their answers are not among the task's labels, such as ${quote(stray.answer)}.`
    : undefined;
  if (usable.length === 0) throw new CoppiceError("input", `${warning} Check --task and --examples.`);
  let keep: boolean | undefined;
  const load = sharedLoad((preparing) =>
    indexExamples(usable, labelsOf(type), embedding === "local" ? { ...preparing, keep } : undefined),
  );
  return {
    id: hash(settings),
    settings,
    warning,
    open(encoding) {
      keep = encoding.keep;
      return load(encoding);
    },
  };
}

function checked(examples: unknown): readonly Example[] {
  const rows = exampleRows.readJson(examples);
  if (rows) return rows;
  throw new CoppiceError(
    "input",
    `examples is ${exampleRows.expects}. For a file, give it what readExamples(path) returns. Import that from "coppice/eval".`,
  );
}

/** The method, with the problem's nearest rows on its task, where every prompt finds them. */
export function withExamples(method: Method, examples: Examples, encoding: Encoding): Method {
  const shown: Method = async (cx, problem) => {
    if (examples.warning) cx.warn(examples.warning);
    const whole = problem.value.messages.map(textOf).join("\n\n");
    const found = await examples
      .open(encoding)
      .then((search) => search(questionOf(problem.value), examples.settings.shots, encoding, whole))
      .catch((error: unknown) => (encoding.signal.aborted ? undefined : Promise.reject(error)));
    const neighbours = found && { ...found, examples: await written(cx, found.examples) };
    return method(await cx.with({ task: { ...cx.task, neighbours } }), problem);
  };
  return Object.assign(shown, method, { spec: method.spec ?? (method.name || undefined) });
}

/** Together they take about a quarter of the context at most. A question can be cut, but an answer cannot. */
async function written({ task, model }: Context, examples: readonly Example[]) {
  const room = (model.contextTokens ?? 32_000) / examples.length;
  const lines = await Promise.all(examples.map((example) => answerLine(example, task.answer)));
  return examples.flatMap(({ question, reasoning }, i) => {
    const reply = [reasoning, lines[i]].filter(Boolean).join("\n");
    const left = Math.min(LONGEST_EXAMPLE, room - reply.length);
    return left < Math.min(question.length, 100) ? [] : { question: clip(question, left), reply };
  });
}
