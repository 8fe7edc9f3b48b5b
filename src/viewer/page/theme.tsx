import { useLayoutEffect, useState } from "react";
import { Icon } from "./icon.tsx";

const KEY = "coppice-theme";

/** The page follows the system until this is pressed. */
export function ThemeSwitch() {
  const [theme, setTheme] = useState(() => withStorage((storage) => storage.getItem(KEY)) ?? "");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  function flip(): void {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const other = (theme || system) === "dark" ? "light" : "dark";
    const next = other === system ? "" : other;
    setTheme(next);
    withStorage((storage) => storage.setItem(KEY, next));
  }

  return (
    <button type="button" className="quiet" onClick={flip} aria-label="Switch light and dark" title="Light or dark">
      <Icon name="theme" />
    </button>
  );
}

/** A shared file may be opened where storage is forbidden. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
