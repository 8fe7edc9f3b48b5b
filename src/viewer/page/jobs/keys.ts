import { useLayoutEffect } from "react";

/** Single keys that act anywhere on the page, but for a field that is being typed in. Letters are in lower case. */
export function useKeys(actions: Readonly<Record<string, (() => void) | undefined>>): void {
  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const { key, target, ctrlKey, metaKey, altKey, repeat } = event;
      const action = actions[key.length === 1 ? key.toLowerCase() : key];
      const own = key === "Enter" ? "form, a, button, summary" : "form";
      if (!action || ctrlKey || metaKey || altKey || (target instanceof Element && target.closest(own))) return;
      event.preventDefault();
      // A key that is held down would decide rows that nobody has read.
      if (!repeat || key.startsWith("Arrow")) action();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}
