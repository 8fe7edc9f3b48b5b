import { flagArithmetic } from "./arithmetic-rule.ts";
import { defineTask } from "./define.ts";

/** It has no worked examples: a model copies their brevity, and then skips steps that it needs. */
export const math = defineTask({ name: "math", answer: "math", repair: flagArithmetic });
