import { useLayoutEffect, useState } from "react";
import { Icon } from "./icon.tsx";
import { withStorage } from "./kept.ts";

const KEY = "coppice-theme";

/** The page follows the system until this is pressed. */
export function ThemeSwitch() {
  const [theme, setTheme] = useState(() => withStorage(() => localStorage.getItem(KEY)) ?? "");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  function flip(): void {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const other = (theme || system) === "dark" ? "light" : "dark";
    const next = other === system ? "" : other;
    setTheme(next);
    withStorage(() => localStorage.setItem(KEY, next));
  }

  return (
    <button type="button" className="quiet" onClick={flip} aria-label="Switch light and dark" title="Light or dark">
      <Icon name="theme" />
    </button>
  );
}
