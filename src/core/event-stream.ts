import type { RunAbort } from "./abort.ts";
import { asCoppiceError, messageOf } from "./errors.ts";
import type { EventBody, RunEvent, Store } from "./events.ts";
import { graphBuilder } from "./graph.ts";

/** Sends each event to the graph, the store and the listener, once. */
export function eventStream(
  runId: string,
  abort: RunAbort,
  store: Store | undefined,
  listener?: (event: RunEvent) => void,
) {
  const graph = graphBuilder();
  const warnings = new Set<string>();
  let open = true;
  const emit = (body: EventBody): void => {
    if (!open || !graph.add(body)) return;
    if (body.type === "warning") {
      if (warnings.has(body.message)) return;
      warnings.add(body.message);
    }
    const event = body as EventBody & { runId: string; at: number };
    event.runId = runId;
    event.at = Date.now();
    try {
      store?.record(event);
    } catch (error) {
      abort.fail(asCoppiceError(error, "store"));
    }
    try {
      listener?.(event);
    } catch (error) {
      warnings.add(`The event listener threw: ${messageOf(error)}`);
    }
  };
  const close = (): void => {
    open = false;
  };
  return { emit, graph, warnings, close };
}
