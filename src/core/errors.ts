/** What went wrong, and with it how much is lost. */
export type ErrorCode =
  /** A bad flag, file, option or name, or a missing key or package. Nothing was spent on it. */
  | "input"
  /** The provider kept failing, or sent something that is not a reply. Loses that sample alone. */
  | "provider"
  /** The prompt does not fit the model's context. Ends the run. */
  | "context"
  /** The provider refused this request for what it holds. Ends the run. */
  | "request"
  /** The provider asks for a wait that passes the run's deadline. Stops the run with its best answer. */
  | "deadline"
  /** The budget cannot cover a single call. Ends the run. */
  | "budget"
  /** A method or task threw. Ends the run. */
  | "method"
  /** The key was refused. */
  | "auth"
  /** The quota or the balance is spent. */
  | "quota"
  /** The model does not exist, cannot be reached at all, or cannot be loaded. */
  | "model"
  /** The store is full, corrupt or from a newer version. */
  | "store";

/** Its message says what happened, to which input, and what to do next. It never holds a key. */
export class CoppiceError extends Error {
  override readonly name = "CoppiceError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** The model gave up on a request that hung. The run sends it again, because a second payment needs room in the budget. */
export class StalledRequest extends CoppiceError {
  constructor(message: string) {
    super("provider", message);
  }
}

/** Whether every other run would fail in the same way, so that an evaluation has to end too. */
export function isFatal(code: ErrorCode): boolean {
  return ["input", "budget", "auth", "quota", "model", "store"].includes(code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function asCoppiceError(error: unknown, code: ErrorCode): CoppiceError {
  return error instanceof CoppiceError ? error : new CoppiceError(code, messageOf(error), { cause: error });
}
