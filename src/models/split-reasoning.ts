import type { ModelSettings } from "../core/model.ts";

export interface SplitReply {
  readonly text: string;
  readonly reasoning?: string;
  /** A stop string ended the text, so the reply is whole whatever came after. */
  readonly stopped: boolean;
}

/**
 * Parts a model's raw output into reasoning and visible text, then cuts the visible text at the first stop string.
 * A chat template may open the reasoning itself, and a reply that is cut short never closes it.
 */
export function splitReasoning(
  raw: string,
  stop: readonly string[] = [],
  [open, close]: NonNullable<ModelSettings["reasoningMarkers"]> = ["<think>", "</think>"],
): SplitReply {
  const thinking: string[] = [];
  let text = "";
  let at = 0;
  const firstOpen = raw.indexOf(open);
  const firstClose = raw.indexOf(close);
  if (firstClose >= 0 && (firstOpen < 0 || firstClose < firstOpen)) {
    thinking.push(raw.slice(0, firstClose));
    at = firstClose + close.length;
  }
  for (let start = raw.indexOf(open, at); start >= 0; start = raw.indexOf(open, at)) {
    text += raw.slice(at, start);
    const end = raw.indexOf(close, start + open.length);
    thinking.push(raw.slice(start + open.length, end < 0 ? undefined : end));
    at = end < 0 ? raw.length : end + close.length;
  }
  text = (text + raw.slice(at)).trimStart();
  const cuts = stop.map((marker) => (marker ? text.indexOf(marker) : -1)).filter((index) => index >= 0);
  const end = cuts.reduce((first, cut) => Math.min(first, cut), text.length);
  const reasoning = thinking.join("\n").trim();
  return {
    text: text.slice(0, end).trimEnd(),
    ...(reasoning && { reasoning }),
    stopped: cuts.length > 0,
  };
}
