export const EXIT = { done: 0, noAnswer: 1, badInput: 2, interrupted: 130 } as const;

/** Fires on Ctrl-C or SIGTERM, so that the work can stop spending and say how to resume. A second Ctrl-C exits. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  let first = 0;
  const interrupt = (): void => {
    // npm and npx pass on a Ctrl-C that the terminal has already sent, so one press can arrive twice.
    if (first && Date.now() - first > 500) process.exit(EXIT.interrupted);
    first ||= Date.now();
    controller.abort();
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  return controller.signal;
}
