import { messageOf } from "./errors.ts";
import type { Checked } from "./result.ts";
import type { CheckResult, Task } from "./task.ts";

/** Asks the task's check about an answer. One that throws, or gives no verdict, fails the answer with a warning. */
export async function runCheck(
  task: Task,
  answer: unknown,
  question: string,
  warn: (message: string) => void,
): Promise<Checked> {
  try {
    const result = await task.check?.(answer, question);
    if (isCheckResult(result)) return checkedOf(result);
    warn(
      "The task's check returned no verdict, so that answer failed it. Return true or false, a score from 0 to 1, { pass } or { score }.",
    );
    return { score: 0 };
  } catch (error) {
    // A check that runs a bad answer often throws. One that is itself broken must not pass for low accuracy.
    warn(`The task's check threw, so that answer failed it: ${messageOf(error)}`);
    return { score: 0, feedback: messageOf(error) };
  }
}

/** Plain JavaScript can return anything, and what cannot be read must not pass. */
function isCheckResult(result: unknown): result is CheckResult {
  const fields = Object(result);
  const mark = "score" in fields ? fields.score : (fields.pass ?? result);
  return typeof mark === "boolean" || Number.isFinite(mark);
}

function checkedOf(result: CheckResult): Checked {
  if (typeof result !== "object") return { score: Number(result) };
  const score = Number("score" in result ? result.score : result.pass);
  return result.feedback ? { score, feedback: result.feedback } : { score };
}
