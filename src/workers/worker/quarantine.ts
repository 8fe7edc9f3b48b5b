export type Quarantine = ReturnType<typeof quarantine>;

/** Lets trials run together, but a suspect only by itself, so that if it kills the process no other takes the blame. */
export function quarantine() {
  const running = new Set<Promise<unknown>>();
  let lastSuspect: Promise<unknown> = Promise.resolve();

  return function admit<T>(isSuspect: boolean, work: () => Promise<T>): Promise<T> {
    const result = (isSuspect ? Promise.all(running) : lastSuspect).then(work);
    const ended: Promise<unknown> = Promise.allSettled([result]).then(() => running.delete(ended));
    running.add(ended);
    if (isSuspect) lastSuspect = ended;
    return result;
  };
}
