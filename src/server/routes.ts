/** Every route of the server, by its name in the handler. `:id` may hold slashes, as a model's name does. */
export const ROUTES = {
  chat: { method: "POST", path: "/v1/chat/completions" },
  responses: { method: "POST", path: "/v1/responses" },
  models: { method: "GET", path: "/v1/models" },
  model: { method: "GET", path: "/v1/models/:id" },
  health: { method: "GET", path: "/health" },
} as const;

export type RouteName = keyof typeof ROUTES;

/** Only the end of a path counts, so that the handler can be mounted under any prefix, with or without `/v1`. */
export function routedPath({ url }: Request): string {
  const { pathname } = new URL(url);
  const model = /\/v1\/models\/.+/.exec(pathname)?.[0];
  const trimmed = pathname.replace(/\/$/, "");
  return model ?? Object.values(ROUTES).find(({ path }) => trimmed.endsWith(path.replace("/v1", "")))?.path ?? "/";
}
