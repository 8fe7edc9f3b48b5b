import { useEffect } from "react";
import { go } from "../route.ts";

const DROPPED = "coppice-dropped";
let waiting: File | undefined;

/** A file that is dropped on any screen leads to the form for a batch. The browser would leave the page for it. */
export function takeDrops(): void {
  addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  addEventListener("drop", (event) => {
    waiting = event.dataTransfer?.files[0];
    if (!waiting) return;
    event.preventDefault();
    go({ file: "1" });
    dispatchEvent(new Event(DROPPED));
  });
}

export function useDroppedFile(take: (file: File) => void): void {
  useEffect(() => {
    function takeWaiting(): void {
      const file = waiting;
      waiting = undefined;
      if (file) take(file);
    }
    takeWaiting();
    addEventListener(DROPPED, takeWaiting);
    return () => removeEventListener(DROPPED, takeWaiting);
  });
}
