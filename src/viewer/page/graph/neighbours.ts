import type { Item } from "./fold.ts";
import type { Layout } from "./layout.ts";

const ARROWS: Readonly<Record<string, readonly [axis: "x" | "y", sign: number]>> = {
  ArrowLeft: ["x", -1],
  ArrowRight: ["x", 1],
  ArrowUp: ["y", -1],
  ArrowDown: ["y", 1],
};

/** Where an arrow key leads: along an edge, the winning one first, or to the next card of the same layer. */
export function neighbour({ sideways, places, edges }: Layout<Item>, id: string, key: string): string | undefined {
  const here = places.get(id);
  const arrow = ARROWS[key];
  if (!here || !arrow) return undefined;
  const [axis, sign] = arrow;
  const along = sideways ? "x" : "y";
  if (axis !== along) {
    const layer = [...places.values()].filter(
      (one) => one[along] === here[along] && sign * (one[axis] - here[axis]) > 0,
    );
    return layer.sort((a, b) => sign * (a[axis] - b[axis]))[0]?.item.id;
  }
  const [near, far] = sign > 0 ? (["from", "to"] as const) : (["to", "from"] as const);
  const joined = edges.filter((edge) => edge[near].id === id).map((edge) => edge[far]);
  return (joined.find(({ standing }) => standing === "winning") ?? joined[0])?.id;
}
