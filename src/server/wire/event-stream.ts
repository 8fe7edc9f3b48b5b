import { SSEStreamingApi } from "hono/streaming";

export type EventStream = ReturnType<typeof openEventStream>;

/** Server-sent events. What is sent before `respond` waits in the stream. */
export function openEventStream(onCancel: () => void) {
  const { readable, writable } = new TransformStream();
  const stream = new SSEStreamingApi(writable, readable);
  stream.onAbort(onCancel);
  let keepAlive: NodeJS.Timeout | undefined;
  let lastWrite = Promise.resolve();
  return {
    send(data: string, event?: string): void {
      lastWrite = stream.writeSSE({ data, event });
      keepAlive?.refresh();
    },
    respond(headers: Readonly<Record<string, string>>, keepAliveSeconds: number): Response {
      keepAlive = setInterval(() => stream.write(": ping\n\n"), keepAliveSeconds * 1000);
      const all = { ...headers, "content-type": "text/event-stream", ...UNBUFFERED };
      return new Response(stream.responseReadable, { headers: all });
    },
    close(): void {
      clearInterval(keepAlive);
      void lastWrite.then(() => stream.close());
    },
  };
}

/** Proxies otherwise hold a stream back until it ends. */
export const UNBUFFERED = { "cache-control": "no-cache", "x-accel-buffering": "no" };
