interface Linked {
  readonly id: string;
  readonly parents: readonly string[];
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

export const CARD = { width: 188, height: 76 };

export interface Layout<T> {
  /** Layers follow each other from left to right, or else from top to bottom. */
  readonly sideways: boolean;
  readonly width: number;
  readonly height: number;
  /** The centres of the cards, by id. */
  readonly places: ReadonlyMap<string, Point & { readonly item: T }>;
  /** Each runs through the centres of its two cards, and a point in each layer between. */
  readonly edges: readonly { readonly from: T; readonly to: T; readonly points: readonly Point[] }[];
}

/** A card's place in its layer, or the gap that an edge takes through one. */
interface Slot {
  readonly layer: number;
  readonly size: number;
  readonly above: Slot[];
  readonly below: Slot[];
  across: number;
}

const EDGE_ROOM = 14;
/** Past this many gaps, long edges pass behind the cards. */
const MOST_GAPS = 20_000;

/** Lays a graph out in layers, after Sugiyama, in close to linear time. Parents must come before their children. */
export function layOut<T extends Linked>(items: readonly T[], sideways: boolean): Layout<T> {
  const [depth, room] = sideways ? [CARD.width, CARD.height + 18] : [CARD.height, CARD.width + 14];
  const { layers, cards, routes } = inLayers(items, room);
  order(layers);
  for (const layer of layers) spread(layer, "above");
  for (const layer of layers.toReversed()) spread(layer, "below");
  for (const layer of layers) spread(layer, "above");

  const slots = layers.flat();
  const least = slots.reduce((edge, { across, size }) => Math.min(edge, across - size / 2), Infinity);
  const breadth = slots.reduce((edge, { across, size }) => Math.max(edge, across + size / 2 - least), 0);
  const starts: number[] = [];
  let length = 0;
  for (const layer of layers) {
    starts.push(length + gapBefore(layer));
    length += gapBefore(layer) + depth;
  }
  const pointOf = ({ layer, across }: Slot): Point => {
    const along = (starts[layer] ?? 0) + depth / 2;
    return sideways ? { x: along, y: across - least } : { x: across - least, y: along };
  };
  return {
    sideways,
    width: sideways ? length : breadth,
    height: sideways ? breadth : length,
    places: new Map([...cards].map(([id, { item, slot }]) => [id, { item, ...pointOf(slot) }])),
    edges: routes.map(({ from, to, through }) => ({ from, to, points: through.map(pointOf) })),
  };
}

/** Edges that have far to go across need more room to be told apart. */
function gapBefore(layer: readonly Slot[]): number {
  const shifts = layer.flatMap(({ above, across }) => above.map((parent) => Math.abs(parent.across - across)));
  return shifts.reduce((gap, shift) => Math.max(gap, Math.min(96, 28 + shift / 6)), 0);
}

/** Puts each card below its lowest parent. The long edges out of one card share their gaps. */
function inLayers<T extends Linked>(items: readonly T[], room: number) {
  const layers: Slot[][] = [];
  const cards = new Map<string, { item: T; slot: Slot; trail: Slot[] }>();
  const routes: { from: T; to: T; through: Slot[] }[] = [];
  let gaps = 0;

  function add(layer: number, size: number, above: Slot[]): Slot {
    const slot = { layer, size, above, below: [], across: 0 };
    for (const parent of above) parent.below.push(slot);
    if (!layers[layer]?.push(slot)) layers[layer] = [slot];
    return slot;
  }

  for (const item of items) {
    const parents = item.parents.flatMap((id) => cards.get(id) ?? []);
    const layer = parents.reduce((lowest, { slot }) => Math.max(lowest, slot.layer + 1), 0);
    const trails = parents.map(({ item: from, slot, trail }) => {
      while (slot.layer + trail.length < layer && gaps++ < MOST_GAPS) {
        trail.push(add(slot.layer + trail.length, EDGE_ROOM, trail.slice(-1)));
      }
      return { from, trail: trail.slice(0, layer - slot.layer) };
    });
    const slot = add(
      layer,
      room,
      trails.flatMap(({ trail }) => trail.slice(-1)),
    );
    cards.set(item.id, { item, slot, trail: [slot] });
    for (const { from, trail } of trails) routes.push({ from, to: item, through: [...trail, slot] });
  }
  return { layers, cards, routes };
}

const middleOf = (slots: readonly Slot[]): number => slots.reduce((sum, { across }) => sum + across, 0) / slots.length;

/** Sorts each layer by where its neighbours are, down and up and down again, which undoes most crossings. */
function order(layers: Slot[][]): void {
  function sort(layer: Slot[], side: "above" | "below"): void {
    const keys = new Map(layer.map((slot) => [slot, slot[side].length > 0 ? middleOf(slot[side]) : slot.across]));
    layer.sort((a, b) => (keys.get(a) ?? 0) - (keys.get(b) ?? 0));
    for (const [rank, slot] of layer.entries()) slot.across = (rank + 0.5) / layer.length;
  }
  for (const layer of layers) sort(layer, "above");
  for (const layer of layers.toReversed()) sort(layer, "below");
  for (const layer of layers) sort(layer, "above");
}

/** Moves each slot as near to its neighbours as the layer's order allows, by pooling adjacent violators. */
function spread(layer: readonly Slot[], side: "above" | "below"): void {
  const blocks: { start: number; count: number; size: number }[] = [];
  for (const slot of layer) {
    const wanted = slot[side].length > 0 ? middleOf(slot[side]) : slot.across;
    let block = { start: wanted - slot.size / 2, count: 1, size: slot.size };
    for (let last = blocks.at(-1); last && last.start + last.size > block.start; last = blocks.at(-1)) {
      const count = last.count + block.count;
      const start = (last.start * last.count + (block.start - last.size) * block.count) / count;
      block = { start, count, size: last.size + block.size };
      blocks.pop();
    }
    blocks.push(block);
  }
  let placed = 0;
  for (const { start, count } of blocks) {
    let edge = start;
    for (const slot of layer.slice(placed, placed + count)) {
      slot.across = edge + slot.size / 2;
      edge += slot.size;
    }
    placed += count;
  }
}
