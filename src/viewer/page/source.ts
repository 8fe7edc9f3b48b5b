import { readSnapshot } from "../snapshot.ts";

const embedded = document.getElementById("snapshot")?.textContent;

/** Set in a shared file, which holds one run and has no server behind it. */
export const snapshot = embedded ? readSnapshot(embedded) : undefined;

export const runPath = (runId: string): string => `runs/${encodeURIComponent(runId)}`;

/** Resolves to undefined where the server has nothing new. */
export async function get<T>(path: string, signal: AbortSignal): Promise<T | undefined> {
  if (!snapshot) return request(path, { signal });
  if (Object.hasOwn(snapshot.answers, path)) return snapshot.answers[path] as T;
  throw new Error("This file holds one run, and that is not part of it.");
}

export function post<T>(path: string, body: object = {}): Promise<T> {
  return request(path, { method: "POST", body: JSON.stringify(body) });
}

async function request(path: string, init: RequestInit) {
  const token = new URLSearchParams(location.search).get("token");
  const headers = { "content-type": "application/json", authorization: `Bearer ${token}` };
  const response = await fetch(`/api/${path}`, { ...init, headers }).catch((cause) => {
    throw new Error('The viewer cannot be reached. Start it again with "coppice view".', { cause });
  });
  if (response.status === 204) return undefined;
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.error ?? `The viewer answered with status ${response.status}.`);
  return body;
}
