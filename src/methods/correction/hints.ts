declare module "../../core/task.ts" {
  interface Task<A> {
    /** Finds a fault in code, for self-correction. `text` is the step after `steps`, or with no `steps` a whole reply. */
    repair?(text: string, where: { readonly question: string; readonly steps?: readonly string[] }): Fault | undefined;
  }
}

/** What a task's rule finds wrong with a step or a reply. */
export interface Fault {
  readonly cause: string;
  /** The text put right. Without it, a model is asked, and shown the cause. */
  readonly repaired?: string;
}
