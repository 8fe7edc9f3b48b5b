import type { Standing } from "../../api.ts";
import type { Item } from "./fold.ts";
import { CARD, type Layout, type Point } from "./layout.ts";

type Edge = Layout<Item>["edges"][number];
type Place = Point & { readonly item: Item };

/** In the order in which they are painted. */
const LOOKS = ["dim", "plain", "lit"] as const;

export const lookOf = (standing: Standing): (typeof LOOKS)[number] =>
  standing === "winning" ? "lit" : standing === "open" || standing === "waiting" ? "plain" : "dim";

function lookOfEdge({ from, to }: Edge): (typeof LOOKS)[number] {
  const rank = Math.min(LOOKS.indexOf(lookOf(from.standing)), LOOKS.indexOf(lookOf(to.standing)));
  return LOOKS[rank] ?? "plain";
}

interface Props {
  readonly edges: readonly Edge[];
  /** Cards that are too small to read, and are drawn as blocks. */
  readonly blocks: readonly Place[];
  readonly sideways: boolean;
  readonly transform: string;
}

/** All the edges of one look are one path, since thousands of elements would be slow to move. */
export function Drawing({ edges, blocks, sideways, transform }: Props) {
  return (
    <svg className="drawing" aria-hidden="true">
      {LOOKS.map((look) => (
        <g key={look} className={look} style={{ transform }}>
          <path
            className="edges"
            d={pathOf(
              edges.filter((edge) => lookOfEdge(edge) === look),
              sideways,
            )}
          />
          <path
            className="blocks"
            d={blocks
              .filter(({ item }) => lookOf(item.standing) === look)
              .map(block)
              .join("")}
          />
        </g>
      ))}
    </svg>
  );
}

function block({ x, y }: Point): string {
  return `M${x - CARD.width / 2} ${y - CARD.height / 2}h${CARD.width}v${CARD.height}h${-CARD.width}z`;
}

/** Curves in the space between two layers, and runs straight through one. Shared stretches are drawn once. */
function pathOf(edges: readonly Edge[], sideways: boolean): string {
  const half = (sideways ? CARD.width : CARD.height) / 2;
  const at = (along: number, across: number) => (sideways ? `${along} ${across}` : `${across} ${along}`);
  const stretches = new Set<string>();
  for (const { points } of edges) {
    const stops = points.map(({ x, y }) => (sideways ? { along: x, across: y } : { along: y, across: x }));
    for (const [i, to] of stops.entries()) {
      const from = stops[i - 1];
      if (!from) continue;
      const middle = (from.along + to.along) / 2;
      const lead = i > 1 ? `M${at(from.along - half, from.across)}L` : "M";
      const curve = `C${at(middle, from.across)} ${at(middle, to.across)} ${at(to.along - half, to.across)}`;
      stretches.add(`${lead}${at(from.along + half, from.across)}${curve}`);
    }
  }
  return [...stretches].join("");
}
