import { useRef } from "react";
import type { Route } from "../route.ts";

/** The filters of a table, as the server takes them. */
const QUERY = ["show", "method", "label", "answer", "search", "sort", "descending"] as const;

export type JobRoute = Route & {
  readonly [Name in (typeof QUERY)[number] | "page" | "row" | "against"]?: string;
};

export const jobPath = (runId: string): string => `jobs/${encodeURIComponent(runId)}`;

export function queryOf(route: JobRoute, ...more: (keyof JobRoute)[]): URLSearchParams {
  return new URLSearchParams([...QUERY, ...more].flatMap((name) => (route[name] ? [[name, route[name]]] : [])));
}

/** The last value that was not undefined, so that a screen stays up while the next one loads. */
export function useLast<T>(value: T | undefined): T | undefined {
  const last = useRef(value);
  last.current = value ?? last.current;
  return last.current;
}
