import type { KeyboardEvent } from "react";

/** Enter alone makes a new line in a text area, so Ctrl or Command sends its form. */
export function submitOnControlEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
}

/** A ref for the field of a form that the user has just asked for. */
export function focused(element: HTMLElement | null): void {
  element?.focus();
}
