export type EventStream = ReturnType<typeof openEventStream>;

/** Server-sent events. What is sent before `respond` waits in the stream. */
export function openEventStream(onCancel: () => void) {
  let sink: ReadableStreamDefaultController<Uint8Array> | undefined;
  let keepAlive: NodeJS.Timeout | undefined;
  const stream = new ReadableStream<Uint8Array>({
    start(controller) {
      sink = controller;
    },
    cancel() {
      sink = undefined;
      onCancel();
    },
  });

  function write(text: string): void {
    sink?.enqueue(Buffer.from(`${text}\n\n`));
    keepAlive?.refresh();
  }

  return {
    send(data: string, name?: string): void {
      write(`${name ? `event: ${name}\n` : ""}data: ${data}`);
    },
    respond(headers: Readonly<Record<string, string>>, keepAliveSeconds: number): Response {
      keepAlive = setInterval(() => write(": ping"), keepAliveSeconds * 1000);
      return new Response(stream, { headers: { ...headers, "content-type": "text/event-stream", ...UNBUFFERED } });
    },
    close(): void {
      clearInterval(keepAlive);
      sink?.close();
    },
  };
}

/** Proxies otherwise hold a stream back until it ends. */
export const UNBUFFERED = { "cache-control": "no-cache", "x-accel-buffering": "no" };
