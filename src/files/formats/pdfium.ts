import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { init, type Methods, type WrappedPdfiumModule } from "@embedpdf/pdfium";

/** A page of a few kilobytes can unpack to gigabytes. */
export const MEMORY_MB = 400;

export interface Pdfium {
  /** The C functions, without the wrapper's checks, which cost more than most of them. */
  readonly c: Methods & WrappedPdfiumModule["pdfium"]["wasmExports"];
  /** For the few that take a string. */
  readonly wrapped: Methods;
  /** Its arrays are replaced whenever the memory grows. */
  readonly heap: WrappedPdfiumModule["pdfium"];
  /** Room for a rectangle or a matrix that a function gives back. */
  readonly scratch: number;
  isFull(): boolean;
}

/** Node's types leave these out. */
const wasm: { Module: new (bytes: Buffer) => object; Instance: new (module: object, imports: object) => object } =
  Object(globalThis).WebAssembly;

let compiled: object | undefined;

/** PDFium, Chrome's PDF library, in WebAssembly. It has no files and no network, and its memory is bounded. */
export async function startPdfium(): Promise<Pdfium> {
  compiled ??= new wasm.Module(readFileSync(createRequire(import.meta.url).resolve("@embedpdf/pdfium/pdfium.wasm")));
  const module = compiled;
  let isFull = false;
  const wrapped = await init({
    print() {},
    printErr() {},
    instantiateWasm(imports, receive) {
      const env = imports.env as { emscripten_resize_heap(bytes: number): boolean };
      const resize = env.emscripten_resize_heap;
      env.emscripten_resize_heap = (bytes) => {
        isFull ||= bytes >>> 0 > MEMORY_MB * 2 ** 20;
        return !isFull && resize(bytes);
      };
      // The module has to finish loading before it is handed its instance.
      const instance = new wasm.Instance(module, imports);
      queueMicrotask(() => receive(instance as never));
      return {};
    },
  });
  wrapped.PDFiumExt_Init();
  const { pdfium: heap } = wrapped;
  const c = heap.wasmExports as Pdfium["c"];
  return { c, wrapped, heap, scratch: c.malloc(32), isFull: () => isFull };
}
