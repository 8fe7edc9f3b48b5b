import { useSyncExternalStore } from "react";
import { snapshot } from "./source.ts";

/** The state of the screen, kept after the `#` so that it works in a shared file too. */
export interface Route {
  readonly run?: string;
  readonly tab?: string;
  readonly thought?: string;
  readonly search?: string;
  /** The last run of the page before. */
  readonly after?: string;
  readonly ask?: string;
  readonly file?: string;
  /** The run whose question the form starts with. */
  readonly from?: string;
}

export function hrefOf({ run, tab, ...rest }: Route): string {
  const path = run === undefined ? [] : ["runs", encodeURIComponent(run), ...(tab ? [tab] : [])];
  const query = String(new URLSearchParams(Object.entries(rest).filter(([, value]) => value)));
  return `#/${path.join("/")}${query && `?${query}`}`;
}

export function go(route: Route): void {
  location.hash = hrefOf(route);
}

/** For small steps, such as a selection or a typed letter, which Back should not have to undo one by one. */
export function amend(route: Route): void {
  history.replaceState(history.state, "", hrefOf(route));
  dispatchEvent(new Event("hashchange"));
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(onChange, () => location.hash);
  const [path = "", query] = hash.split("?");
  const [, , run, tab] = path.split("/");
  return { ...Object.fromEntries(new URLSearchParams(query)), run: snapshot?.runId ?? decoded(run), tab };
}

function onChange(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

function decoded(part: string | undefined): string | undefined {
  try {
    return part ? decodeURIComponent(part) : undefined;
  } catch {
    return part;
  }
}
