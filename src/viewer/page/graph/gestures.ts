import { select } from "d3-selection";
import { type D3ZoomEvent, ZoomTransform, zoom } from "d3-zoom";
import { type RefObject, useEffectEvent, useLayoutEffect, useState } from "react";
import { type Camera, MOST_ZOOM, type Size } from "./camera.ts";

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

/** Dragging and scrolling move. Pinching, scrolling with Ctrl and a double click zoom. Returns the CSS transform. */
export function usePanAndZoom(
  element: RefObject<HTMLDivElement | null>,
  { camera, screen, leastZoom }: { camera: Camera; screen: Size; leastZoom: number },
  onChange: (camera: Camera) => void,
): string {
  const { x, y, zoom: k } = camera;
  const view = new ZoomTransform(k, screen.width / 2 - x * k, screen.height / 2 - y * k);
  const report = useEffectEvent(({ transform }: D3ZoomEvent<HTMLDivElement, unknown>) => {
    const [x, y] = transform.invert([screen.width / 2, screen.height / 2]);
    onChange({ x, y, zoom: transform.k });
  });

  useLayoutEffect(() => {
    if (!element.current) return;
    const behaviour = zoom<HTMLDivElement, unknown>()
      .scaleExtent([leastZoom, MOST_ZOOM])
      .clickDistance(DRAG_PIXELS)
      .duration(0)
      .wheelDelta((event) => Math.max(-25, Math.min(25, -event.deltaY * pixelsOf(event))) / 70)
      .filter(({ type, ctrlKey, metaKey, button, target }) => {
        if (type === "wheel") return ctrlKey || metaKey;
        return type === "dblclick" ? !target.closest("button") : !button;
      })
      .on("zoom", report);
    const surface = select(element.current).call(behaviour);
    surface.on("wheel.pan", (event: WheelEvent) => {
      event.preventDefault();
      const scale = -pixelsOf(event) / surface.property("__zoom").k;
      if (!event.ctrlKey && !event.metaKey) behaviour.translateBy(surface, event.deltaX * scale, event.deltaY * scale);
    });
  }, [element, leastZoom]);

  // Keys and folding move the camera too. Setting the property tells d3-zoom without raising its event.
  useLayoutEffect(() => void select(element.current).property("__zoom", view));
  return `translate(${view.x}px, ${view.y}px) scale(${view.k})`;
}

function pixelsOf({ deltaMode }: WheelEvent): number {
  return deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
}
