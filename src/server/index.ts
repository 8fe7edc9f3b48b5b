export { type WithMethodOptions, withMethod } from "./ai-sdk/model.ts";
export { createHandler, type Handler } from "./handler.ts";
export type { HandlerOptions } from "./options.ts";
export { traceRuns } from "./telemetry.ts";
