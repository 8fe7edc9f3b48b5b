import { hash, isRecord } from "../../core/json.ts";
import type { Task } from "../../core/task.ts";
import type { AnswerForm, Reviews } from "../../store/job-types.ts";
import { general } from "../../tasks/basic.ts";

/** Labels that mean nothing without the instructions that they answer. */
const BARE_LABEL = /^(?:yes|no|true|false|[a-z]|[\d.\s+-]+)$/i;

/** What tells whether two tasks ask the same of a row. It outlasts its batches, so it holds no text of theirs. */
type Traits = {
  readonly task: string;
  readonly labels: readonly string[];
  readonly fields: string | null;
};

/**
 * The task's form of answer, filed under the topic whose reviews hold for it. A person's answer has to outlast a better
 * prompt, but must never stand for the answer to another question about the same row. `examples` tells apart the
 * tasks that only their examples define.
 */
export function formIn(reviews: Reviews | undefined, task: Task, examples?: unknown): AnswerForm {
  const { kind, format, schema } = task.answer;
  // Only a task's own list is the same for every question.
  const labels = kind === "label" ? task.answer.labels?.("") : undefined;
  const telling = (labels ?? []).filter((label) => !BARE_LABEL.test(label));
  const isUnexplained = labels && telling.length < 2 && task.name === general.name && !task.instructions;
  const id = hash([task.name, kind, format, task.instructions ?? "", ...(isUnexplained ? [examples ?? null] : [])]);
  const traits: Traits = {
    task: hash(task.name),
    labels: telling.map((label) => hash(label).slice(0, 8)),
    fields: isRecord(schema?.properties) ? hash(Object.keys(schema.properties).sort()) : null,
  };
  const same = reviews?.topics().find((other) => asksTheSame(traits, other.traits as Traits));
  reviews?.addTopic({ form: id, topic: same?.topic ?? id, traits });
  return { id, kind, labels, schema };
}

/** The default task as it comes, under which the row alone says what is asked. */
export function isCatchAll({ answer, instructions }: Task): boolean {
  return answer === general.answer && !instructions;
}

function asksTheSame(one: Traits, other: Traits): boolean {
  if (one.task !== other.task) return false;
  if (one.fields !== null) return one.fields === other.fields;
  const known = new Set(other.labels);
  const shared = one.labels.filter((label) => known.has(label)).length;
  return shared > 1 && shared > Math.max(one.labels.length, other.labels.length) / 2;
}

/** Reviews of a batch's rows under another topic of the same task. Only a person can say whether it asks the same. */
export function reviewsElsewhere(reviews: Reviews, jobId: string, form: string) {
  const topics = reviews.topics();
  const own = topics.find((one) => one.form === form);
  const near = topics.filter(({ topic, traits }) => topic !== own?.topic && traits.task === own?.traits.task);
  return [...new Map(near.map((one) => [one.topic, one.form])).values()]
    .map((other) => ({ form: other, rows: reviews.countElsewhere(jobId, other) }))
    .find(({ rows }) => rows > 0);
}
