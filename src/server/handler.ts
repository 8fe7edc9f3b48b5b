import { Hono, type HonoRequest } from "hono";
import { cors } from "hono/cors";
import type { Setup } from "../config/layers.ts";
import { setupOf } from "../config/recipe.ts";
import { accessCheck } from "./access.ts";
import { openAdmission } from "./admission.ts";
import { bodyOf } from "./body.ts";
import { asHttpError, HttpError, jsonResponse } from "./errors.ts";
import { lifecycle, RUN_HEADER } from "./exchange.ts";
import { checkOptions, type HandlerOptions } from "./options.ts";
import { ROUTES, type RouteName, routedPath } from "./routes.ts";
import { openService, RUN_PREFIX } from "./service.ts";
import { openTargets } from "./targets.ts";
import { callersTrace } from "./telemetry.ts";
import { chat } from "./wire/chat.ts";
import type { Protocol } from "./wire/protocol.ts";
import { openResponses } from "./wire/responses.ts";

export interface Handler {
  (request: Request): Promise<Response>;
  /** Admits no more requests, waits for those under way, and closes the store. After `seconds` it stops them. */
  close(seconds?: number): Promise<void>;
}

/** An OpenAI-compatible endpoint, as a function from Request to Response. It throws now for all that is set wrong. */
export function createHandler(options: HandlerOptions = {}): Promise<Handler> {
  return openHandler(options);
}

/** The command line gives its own `setup`, in place of the options that say what to run. */
export async function openHandler(options: HandlerOptions, setup?: Setup): Promise<Handler> {
  checkOptions(options);
  const { maxRequests = 1000, keepAliveSeconds = 5, origins = [], log } = options;
  const targets = await openTargets(setup ?? setupOf(options), options);
  const storage = options.store
    ? (await import("./storage.ts")).openStorage(options.store, RUN_PREFIX, options)
    : undefined;
  const serve = openService({ targets, store: storage?.store, keepAliveSeconds, isCommand: !!setup });
  const admission = openAdmission(maxRequests);
  const admit = accessCheck(options);
  const logged = lifecycle(admission, log);

  const complete = (request: Request, protocol: Protocol) =>
    logged(request, async (logFields, enter) => {
      admit(request);
      const { signal, abandon } = enter();
      const trace = callersTrace(request.headers);
      return serve(protocol, await bodyOf(request, signal), request.headers, { signal, abandon, logFields, trace });
    });

  const tell = (request: Request, body: () => unknown) =>
    logged(request, async () => {
      admit(request);
      return { response: jsonResponse(await body()) };
    });

  const created = Math.floor(Date.now() / 1000);
  const listing = (id: string) => ({ id, object: "model", created, owned_by: "coppice" });
  const responses = openResponses();
  async function describe(id = "") {
    await targets.find(id).catch((error) => {
      throw new HttpError(404, "model_not_found", asHttpError(error).message);
    });
    return listing(id);
  }
  const actions: Record<RouteName, (request: HonoRequest) => Promise<Response>> = {
    chat: ({ raw }) => complete(raw, chat),
    responses: ({ raw }) => complete(raw, responses),
    models: ({ raw }) => tell(raw, () => ({ object: "list", data: targets.names.map(listing) })),
    model: (request) => tell(request.raw, () => describe(request.param("id"))),
    health: ({ raw }) =>
      logged(raw, () => {
        admission.check();
        return { response: jsonResponse({ status: "ok" }) };
      }),
  };

  const app = new Hono({ getPath: routedPath });
  if (origins.length > 0) {
    app.use(cors({ origin: [...origins], exposeHeaders: [RUN_HEADER, "retry-after", "x-should-retry"] }));
  }
  for (const [name, { method, path }] of Object.entries(ROUTES)) {
    app.on(method, path.replace(":id", ":id{.+}"), ({ req }) => actions[name as RouteName](req));
  }
  app.notFound(({ req }) => tell(req.raw, noSuchRoute));

  async function close(seconds = Infinity): Promise<void> {
    await admission.drain(seconds);
    storage?.close();
  }
  return Object.assign(async (request: Request) => app.fetch(request), { close });
}

function noSuchRoute(): never {
  const routes = Object.values(ROUTES).map(({ method, path }) => `${method} ${path}`);
  throw new HttpError(404, "not_found", `There is no such route. The server has ${routes.join(", ")}.`);
}
