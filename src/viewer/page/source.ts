import { readSnapshot } from "../snapshot.ts";

const embedded = document.getElementById("snapshot")?.textContent;

/** Set in a shared file, which holds one run and has no server behind it. */
export const snapshot = embedded ? readSnapshot(embedded) : undefined;

export const runPath = (runId: string): string => `runs/${encodeURIComponent(runId)}`;

/** Resolves to undefined where the server has nothing new. */
export async function get<T>(path: string, signal?: AbortSignal): Promise<T | undefined> {
  if (!snapshot) return request(path, { signal });
  if (Object.hasOwn(snapshot.answers, path)) return snapshot.answers[path] as T;
  throw new Error("This file holds one run, and that is not part of it.");
}

export function post<T>(path: string, body: object = {}): Promise<T> {
  return request(path, { method: "POST", body: JSON.stringify(body) });
}

export function putFile<T>(path: string, file: File): Promise<T> {
  return request(path, { method: "PUT", body: file }, "application/octet-stream");
}

export async function fetchFile(path: string): Promise<Blob> {
  return (await respond(path, {})).blob();
}

async function request(path: string, init: RequestInit, type?: string) {
  const response = await respond(path, init, type);
  return response.status === 204 ? undefined : response.json();
}

async function respond(path: string, init: RequestInit, type = "application/json"): Promise<Response> {
  const token = new URLSearchParams(location.search).get("token");
  const headers = { "content-type": type, authorization: `Bearer ${token}` };
  const response = await fetch(`/api/${path}`, { ...init, headers }).catch((cause) => {
    throw new Error('The viewer cannot be reached. Start it again with "coppice view".', { cause });
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Error(body.error ?? `The viewer answered with status ${response.status}.`);
}
