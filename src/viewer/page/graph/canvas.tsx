import { type KeyboardEvent, type ReactNode, useLayoutEffect, useMemo, useRef, useState } from "react";
import { Icon } from "../icon.tsx";
import { useKept } from "../kept.ts";
import { type Camera, isInView, opening, revealing, type Size, showingAll, zoomed, zoomToFit } from "./camera.ts";
import { CardButton } from "./card.tsx";
import { Drawing } from "./drawing.tsx";
import type { Item } from "./fold.ts";
import { usePanAndZoom, useSize } from "./gestures.ts";
import { layOut } from "./layout.ts";
import { neighbour } from "./neighbours.ts";

/** Below this zoom, cards are drawn as blocks. */
const LEAST_FOR_CARDS = 0.3;
const ZOOM_STEP = 1.3;

interface Props {
  /** Under which the camera is kept. */
  readonly name: string;
  /** What the answer is called, where it is not final. */
  readonly provisional?: string;
  readonly items: readonly Item[];
  readonly selected?: string;
  readonly answer?: string;
  /** The card to keep in view, until the user moves the graph. */
  readonly focus?: string;
  readonly marks?: ReadonlyMap<string, string>;
  readonly onPress: (item: Item) => void;
  readonly onSelect: (thought?: string) => void;
  /** More controls. */
  readonly children: ReactNode;
}

/** A surface to move and zoom. Only what is in view is drawn. */
export function Canvas(props: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const screen = useSize(frame);
  return (
    <div ref={frame} className={props.provisional ? "graph provisional" : "graph"}>
      {screen && <Surface {...props} screen={screen} />}
    </div>
  );
}

function Surface({
  name,
  provisional,
  items,
  selected,
  answer,
  focus,
  marks,
  onPress,
  onSelect,
  children,
  screen,
}: Props & { screen: Size }) {
  const surface = useRef<HTMLDivElement>(null);
  const isSteering = useRef(false);
  const layout = useLayout(items, screen);
  const { places } = layout;
  const [cursor, setCursor] = useState<string>();
  /** The camera is relative to a card, so that the card stays put as the graph grows or folds. */
  const [held, setHeld] = useKept<(Camera & { anchor: string }) | undefined>(`camera ${name}`, undefined);

  const current = [cursor, selected, focus, items[0]?.id].find((id) => id !== undefined && places.has(id)) ?? "";
  const winning = items.filter(({ standing }) => standing === "winning").map(({ id }) => id);
  const anchor = held && places.get(held.anchor);
  const camera = anchor
    ? { x: anchor.x + held.x, y: anchor.y + held.y, zoom: held.zoom }
    : opening(
        layout,
        screen,
        [...winning, focus ?? current].flatMap((id) => places.get(id) ?? []),
      );

  function hold({ x, y, zoom }: Camera, id = current): void {
    const place = places.get(id);
    if (place) setHeld({ anchor: id, x: x - place.x, y: y - place.y, zoom });
  }
  const leastZoom = Math.min(0.2, zoomToFit(layout, screen));
  const zoomBy = (factor: number) => hold(zoomed(camera, factor, leastZoom));
  const transform = usePanAndZoom(surface, { camera, screen, leastZoom }, hold);

  // A thought that is chosen elsewhere, or that its own panel has just covered, comes into view.
  // biome-ignore lint/correctness/useExhaustiveDependencies: only these two should move the graph.
  useLayoutEffect(() => {
    const place = places.get(selected ?? "");
    if (!place) return;
    setCursor(selected);
    if (anchor) hold(revealing(camera, screen, place), selected);
  }, [selected, screen.width]);

  // The keyboard's focus follows an arrow key to a card that may only now have been drawn.
  useLayoutEffect(() => {
    if (!isSteering.current) return;
    isSteering.current = false;
    surface.current?.querySelector<HTMLElement>('.card[tabindex="0"]')?.focus({ preventScroll: true });
  });

  function press(item: Item): void {
    setCursor(item.id);
    if (anchor || item.group) hold(camera, item.id);
    onPress(item);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const next = places.get(neighbour(layout, current, event.key) ?? "");
    if (next) {
      isSteering.current = true;
      setCursor(next.item.id);
      hold(revealing(camera, screen, next), next.item.id);
      if (selected && !next.item.group) onSelect(next.item.id);
    } else if (event.key === "+" || event.key === "=") zoomBy(ZOOM_STEP);
    else if (event.key === "-") zoomBy(1 / ZOOM_STEP);
    else if (event.key === "0") hold(showingAll(layout, screen));
    else if (event.key === "Escape") onSelect();
    else return;
    event.preventDefault();
  }

  const inView = [...places.values()].filter((place) => place.item.id === current || isInView(camera, screen, place));
  const edges = layout.edges.filter(({ points }) =>
    points.some((point, i) => isInView(camera, screen, point, points[i + 1])),
  );
  const isFar = camera.zoom < LEAST_FOR_CARDS;
  return (
    <>
      <div ref={surface} className="surface" role="application" aria-label="Graph of thoughts" onKeyDown={onKeyDown}>
        <Drawing edges={edges} blocks={isFar ? inView : []} sideways={layout.sideways} transform={transform} />
        <div className="cards" style={{ transform }}>
          {inView
            .filter(({ item }) => !isFar || item.id === current)
            .map((place) => (
              <CardButton
                key={place.item.id}
                place={place}
                selected={place.item.id === selected}
                current={place.item.id === current}
                answerName={place.item.id === answer ? (provisional?.toLowerCase() ?? "answer") : undefined}
                mark={marks?.get(place.item.id)}
                onPress={press}
              />
            ))}
        </div>
      </div>
      <div className="controls">
        {children}
        <div className="joined">
          <button type="button" aria-label="Zoom out" title="Zoom out (-)" onClick={() => zoomBy(1 / ZOOM_STEP)}>
            <Icon name="none" />
          </button>
          <button type="button" aria-label="Zoom in" title="Zoom in (+)" onClick={() => zoomBy(ZOOM_STEP)}>
            <Icon name="plus" />
          </button>
          <button
            type="button"
            aria-label="Show all"
            title="Show all (0)"
            onClick={() => hold(showingAll(layout, screen))}
          >
            <Icon name="fit" />
          </button>
        </div>
      </div>
    </>
  );
}

/** Sideways, unless downward would be drawn clearly larger. It goes by the first size, so a panel does not turn it. */
function useLayout(items: readonly Item[], screen: Size) {
  const [first] = useState(screen);
  return useMemo(() => {
    const [sideways, downward] = [layOut(items, true), layOut(items, false)];
    return zoomToFit(downward, first) > 1.15 * zoomToFit(sideways, first) ? downward : sideways;
  }, [items, first]);
}
