import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import type { Size } from "./camera.ts";
import type { Point } from "./layout.ts";

/** A press that moves less than this is a click. */
const DRAG_PIXELS = 4;
const LINE_PIXELS = 16;

export function useSize(element: RefObject<HTMLElement | null>): Size | undefined {
  const [size, setSize] = useState<Size>();
  useLayoutEffect(() => {
    const { current } = element;
    if (!current) return;
    const observer = new ResizeObserver(() => setSize({ width: current.clientWidth, height: current.clientHeight }));
    observer.observe(current);
    return () => observer.disconnect();
  }, [element]);
  return size;
}

/** Dragging and scrolling move. Pinching, scrolling with Ctrl and a double click zoom. Points are given from the middle. */
export function useGestures(
  element: RefObject<HTMLElement | null>,
  onMove: (by: Point) => void,
  onZoom: (factor: number, about: Point) => void,
): void {
  const move = useEffectEvent(onMove);
  const zoom = useEffectEvent(onZoom);
  useEffect(() => {
    const { current: surface } = element;
    if (!surface) return;
    const leaving = new AbortController();
    const options = { signal: leaving.signal, passive: false };
    let held: Point | undefined;

    const pointOf = ({ clientX, clientY }: MouseEvent): Point => {
      const { left, top, width, height } = surface.getBoundingClientRect();
      return { x: clientX - left - width / 2, y: clientY - top - height / 2 };
    };
    const closeIn = (event: MouseEvent): void => {
      if (!(event.target instanceof Element && event.target.closest("button"))) zoom(3, pointOf(event));
    };
    const wheel = (event: WheelEvent): void => {
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
      const by = { x: event.deltaX * unit, y: event.deltaY * unit };

      if (event.ctrlKey || event.metaKey) zoom(Math.exp(-Math.max(-25, Math.min(25, by.y)) / 100), pointOf(event));
      else move(by);
    };
    const press = ({ clientX: x, clientY: y }: PointerEvent): void => {
      held = { x, y };
    };
    const drag = ({ clientX: x, clientY: y, buttons, pointerId, isPrimary }: PointerEvent): void => {
      if (!held || buttons !== 1 || !isPrimary) return;
      if (!surface.hasPointerCapture(pointerId) && Math.hypot(x - held.x, y - held.y) < DRAG_PIXELS) return;
      // The capture also keeps the release from counting as a click on a card.
      surface.setPointerCapture(pointerId);
      move({ x: held.x - x, y: held.y - y });
      held = { x, y };
    };
    const release = (): void => {
      held = undefined;
    };

    surface.addEventListener("wheel", wheel, options);
    surface.addEventListener("dblclick", closeIn, options);
    surface.addEventListener("pointerdown", press, options);
    surface.addEventListener("pointermove", drag, options);
    addEventListener("pointerup", release, options);
    return () => leaving.abort();
  }, [element]);
}
