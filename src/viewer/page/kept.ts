import { useCallback, useState } from "react";

const KEY = "coppice-kept";

/** A shared file may be opened where storage is forbidden, and storage can be full. */
export function withStorage<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

const kept = new Map<string, unknown>(withStorage(() => JSON.parse(sessionStorage.getItem(KEY) ?? "[]")));
addEventListener("pagehide", () =>
  withStorage(() => sessionStorage.setItem(KEY, JSON.stringify([...kept].filter(([, value]) => value !== undefined)))),
);

/** State, as JSON, that lasts as long as the tab: through leaving the view, Back and a reload. */
export function useKept<T>(key: string, initial: T): [T, (value: T | undefined) => void] {
  const [, redraw] = useState({});
  function keep(value: T | undefined): void {
    kept.set(key, value);
    redraw({});
  }
  return [(kept.get(key) as T | undefined) ?? initial, keep];
}

/** Names the present entry of the browser's history. */
function historyEntry(): string {
  if (!history.state?.entry) history.replaceState({ entry: String(Math.random()) }, "");
  return history.state.entry;
}

/** A ref for an element that scrolls. Back finds it where it was, and a link opens it at the top. */
export function useKeptScroll(name: string) {
  const key = `scroll ${historyEntry()} ${name}`;
  return useCallback(
    (element: HTMLElement | null) => {
      if (!element) return;
      const wanted = (kept.get(key) as number | undefined) ?? 0;
      let isRestored = false;
      // Its content may be still to come.
      const growth = new MutationObserver(restore);
      function restore(): void {
        element?.scrollTo({ top: wanted });
        isRestored = Math.abs((element?.scrollTop ?? 0) - wanted) < 1;
        if (isRestored) growth.disconnect();
      }
      const leaving = new AbortController();
      const listen = (type: string, listener: () => void) =>
        element.addEventListener(type, listener, { signal: leaving.signal, passive: true });
      listen("scroll", () => isRestored && kept.set(key, element.scrollTop));
      for (const type of ["wheel", "pointerdown", "keydown"]) {
        listen(type, () => {
          isRestored = true;
          growth.disconnect();
        });
      }
      growth.observe(element, { childList: true, subtree: true });
      restore();
      return () => {
        growth.disconnect();
        leaving.abort();
      };
    },
    [key],
  );
}
